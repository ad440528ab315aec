import { listAt, type Mapping, type Resource, type ResourceType, stringAt } from '../../model/resource.ts';

const TIGERA_GROUP = 'operator.tigera.io';
const OPERATOR_NAME = 'tigera-operator';

/** Fixed strings, one of which is in any file that holds the operator or a resource of it. */
export const TIGERA_MARKERS = [TIGERA_GROUP, OPERATOR_NAME, 'tigera/operator'];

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

export const containersOf = (workload: Mapping | undefined): unknown[] =>
  listAt(workload, 'spec', 'template', 'spec', 'containers');

/** Its tag decides the version of every component. A mirror may rename its image, and an overlay its Deployment. */
export const isTigeraOperator = ({ kind, name, body }: Resource): boolean =>
  kind === 'Deployment' &&
  (name.includes(OPERATOR_NAME) ||
    containersOf(body).some((container) => /(?:^|\/)tigera\/operator[:@]/.test(stringAt(container, 'image') ?? '')));
