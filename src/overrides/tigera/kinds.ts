import type { ResourceType } from '../../model/resource.ts';

export const TIGERA_GROUP = 'operator.tigera.io';
export const OPERATOR_NAME = 'tigera-operator';

/** The resources that switch components on. */
const SWITCHES = [
  'APIServer',
  'ApplicationLayer',
  'Authentication',
  'Compliance',
  'EgressGateway',
  'GatewayAPI',
  'Goldmane',
  'IntrusionDetection',
  'Istio',
  'LogCollector',
  'LogStorage',
  'ManagementClusterConnection',
  'Manager',
  'Monitor',
  'PacketCaptureAPI',
  'PolicyRecommendation',
  'Whisker',
] as const;

export type Switch = (typeof SWITCHES)[number];

const KINDS = new Set<string>(['Installation', 'ImageSet', ...SWITCHES]);

export const isTigera = ({ group, kind }: ResourceType): boolean => group === TIGERA_GROUP && KINDS.has(kind);

/** Its tag decides the version of every component. */
export const isTigeraOperator = ({ kind, name }: ResourceType & { name?: string }): boolean =>
  kind === 'Deployment' && Boolean(name?.includes(OPERATOR_NAME));
