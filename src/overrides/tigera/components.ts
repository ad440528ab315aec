import { stringAt } from '../../model/resource.ts';
import { uniqueBy } from '../../system/collections.ts';
import type { Held } from '../override.ts';
import type { Installation } from './installation.ts';
import type { Switch } from './kinds.ts';
import type { Compiled, Release } from './release.ts';

export interface Cluster {
  installation: Installation;
  release: Release;
  /** The resources that switch components on. */
  switches: Held[];
  /** Whether Calico's API is served by CRDs, with webhooks in place of the API server. */
  nativeApi: boolean;
}

export interface Component extends Compiled {
  name: string;
  /** False if the operator only looks it up, which an ImageSet must still satisfy. */
  runs: boolean;
  /** The kind of resource that asks for it. */
  owner: string;
}

/** The components that a controller looks up, and whether each runs. */
type Wanted = Record<string, boolean>;

const all = (...names: string[]): Wanted => Object.fromEntries(names.map((name) => [name, true]));
const when = (condition: boolean, wanted: Wanted): Wanted => (condition ? wanted : {});

const COMBINED = 'calico';

function core({ installation, release }: Cluster): Wanted {
  const { variant, calicoCni, upstreamPlugins, flexVolume, csi, windows, certificateManagement } = installation;
  return {
    ...all('node', 'typha', 'kube-controllers'),
    cni: calicoCni,
    'pod2daemon-flexvol': flexVolume,
    csi,
    'node-driver-registrar': csi,
    'key-cert-provisioner': certificateManagement,
    ...when(upstreamPlugins && Boolean(release.image(variant, COMBINED)), all('third-party-cni-plugins')),
    ...when(windows, { 'node-windows': true, 'cni-windows': calicoCni }),
  };
}

function applicationLayer({ body }: Held): Wanted {
  const on = (...path: string[]) => stringAt(body, 'spec', ...path) === 'Enabled';
  const [sidecars, logs] = [on('sidecarInjection'), on('logCollection', 'collectLogs')];
  const filters = on('webApplicationFirewall') || on('applicationLayerPolicy');
  return {
    envoy: filters || logs || sidecars,
    'l7-collector': logs || sidecars,
    dikastes: filters || sidecars,
    ...when(sidecars, all('l7-admission-controller')),
  };
}

type Controller = (resource: Held, cluster: Cluster, enterprise: boolean) => Wanted;

const inEnterprise =
  (wanted: Wanted): Controller =>
  (_resource, _cluster, enterprise) =>
    when(enterprise, wanted);

const CONTROLLERS: Record<Switch, Controller> = {
  APIServer: (_resource, { nativeApi }, enterprise) => ({
    ...when(enterprise, { apiserver: !nativeApi, queryserver: true }),
    ...all(nativeApi ? 'webhooks' : 'apiserver'),
  }),
  Goldmane: () => all('goldmane'),
  Whisker: () => all('whisker', 'whisker-backend'),
  ManagementClusterConnection: () => all('guardian'),
  Istio: () => all('istio-pilot', 'istio-install-cni', 'istio-ztunnel', 'istio-proxyv2'),
  GatewayAPI: (_resource, { release }, enterprise) => ({
    ...all('envoy-gateway', 'envoy-proxy', 'envoy-ratelimit'),
    ...when(enterprise && release.isAtLeast(40), all('waf-http-filter', 'gateway-l7-collector')),
  }),
  ApplicationLayer: (resource, _cluster, enterprise) => when(enterprise, applicationLayer(resource)),
  LogCollector: (_resource, { installation }, enterprise) =>
    when(enterprise, { fluentd: true, ...when(installation.windows, all('fluentd-windows')) }),
  Manager: inEnterprise(all('manager', 'voltron', 'ui-apis')),
  Monitor: inEnterprise(all('prometheus', 'alertmanager', 'prometheus-service')),
  Authentication: inEnterprise(all('dex')),
  LogStorage: inEnterprise({
    ...all('elasticsearch', 'eck-operator', 'kibana', 'linseed', 'es-gateway', 'elasticsearch-metrics'),
    ...all('intrusion-detection-job-installer'),
  }),
  Compliance: inEnterprise(
    all(...['benchmarker', 'controller', 'reporter', 'server', 'snapshotter'].map((part) => `compliance-${part}`)),
  ),
  IntrusionDetection: inEnterprise(
    all('intrusion-detection-controller', 'webhooks-processor', 'deep-packet-inspection'),
  ),
  EgressGateway: inEnterprise(all('egress-gateway')),
  PacketCaptureAPI: inEnterprise(all('packetcapture')),
  PolicyRecommendation: inEnterprise(all('policy-recommendation')),
};

/** These are not part of the combined image, and both variants share them while only one has a build. */
const BORROWED = /^(?:whisker$|istio-)/;

function imageOf(name: string, { installation: { variant, fips }, release }: Cluster): Compiled | undefined {
  const own = release.image(variant, name, fips);
  if (own) return own;
  if (BORROWED.test(name)) return release.image(variant === 'calico' ? 'enterprise' : 'calico', name);
  return release.image(variant, COMBINED) ?? release.image('calico', name);
}

/** Every image that the operator looks up. A component that this release does not have is left out. */
export function componentsOf(cluster: Cluster): Component[] {
  const enterprise = cluster.installation.variant === 'enterprise';
  const asked = cluster.switches.map((resource): [string, Wanted] => [
    resource.kind,
    CONTROLLERS[resource.kind as Switch](resource, cluster, enterprise),
  ]);
  const components = [['Installation', core(cluster)] as const, ...asked].flatMap(([owner, wanted]) =>
    Object.entries(wanted).flatMap(([name, runs]) => {
      const compiled = imageOf(name, cluster);
      return compiled ? [{ ...compiled, name, runs, owner }] : [];
    }),
  );
  return uniqueBy(components, ({ name }) => name);
}
