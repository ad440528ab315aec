import * as v from 'valibot';
import type { Held } from '../override.ts';
import { fields, oneOf, readSpec, Refusal, text } from '../shape.ts';
import type { Release, Variant } from './release.ts';

const word = v.nullish(text, '');

const specSchema = fields({
  variant: v.nullish(oneOf('', 'Calico', 'TigeraSecureEnterprise', 'CalicoEnterprise'), ''),
  fipsMode: v.nullish(oneOf('', 'Enabled', 'Disabled'), ''),
  registry: word,
  imagePath: word,
  imagePrefix: word,
  flexVolumePath: word,
  kubeletVolumePluginPath: word,
  kubernetesProvider: word,
  cni: v.nullish(fields({ type: word, installMode: word }), {}),
  calicoNetwork: v.nullish(fields({ windowsDataplane: word }), {}),
  certificateManagement: v.nullish(fields({})),
});

type Spec = v.InferOutput<typeof specSchema>;

export interface Layer {
  resource: Held;
  spec: Spec;
}

/** The Installation `default` with `overlay` merged over it, as far as images go. */
export interface Installation {
  /** The overlay first. */
  layers: Layer[];
  variant: Variant;
  fips: boolean;
  calicoCni: boolean;
  upstreamPlugins: boolean;
  flexVolume: boolean;
  csi: boolean;
  windows: boolean;
  certificateManagement: boolean;
}

/** These bring a network plugin of their own. */
const MANAGED_PROVIDERS = ['AKS', 'EKS', 'GKE'];

export function refuseUnsupported({ layers, variant, fips }: Installation, release: Release): void {
  const refuse = (field: 'variant' | 'fipsMode', reason: string) => {
    const { resource } = layers.find(({ spec }) => spec[field] !== '') as Layer;
    throw new Refusal(resource, ['spec', field], reason);
  };
  if (fips && release.isAtLeast(43)) refuse('fipsMode', `operator v${release.version} has no FIPS mode`);
  if (fips && variant === 'enterprise') refuse('fipsMode', 'Enterprise has no FIPS mode');
  if (!release.isAtLeast(43) && layers.some(({ spec }) => spec.variant === 'CalicoEnterprise')) {
    refuse('variant', `operator v${release.version} knows that variant only as TigeraSecureEnterprise`);
  }
}

function merge(base: Layer, overlay: Layer | undefined): Installation {
  const pick = (read: (spec: Spec) => string) => (overlay && read(overlay.spec)) || read(base.spec);
  const layers = overlay ? [overlay, base] : [base];
  // Defaults are filled in before the overlay is merged, so only the base's provider chooses the plugin.
  const cni = pick((spec) => spec.cni.type);
  const calicoCni = cni === '' ? !MANAGED_PROVIDERS.includes(base.spec.kubernetesProvider) : cni === 'Calico';
  return {
    layers,
    variant: pick((spec) => spec.variant).endsWith('Enterprise') ? 'enterprise' : 'calico',
    fips: pick((spec) => spec.fipsMode) === 'Enabled',
    calicoCni,
    upstreamPlugins: calicoCni && pick((spec) => spec.cni.installMode) !== 'CalicoOnly',
    flexVolume: pick((spec) => spec.flexVolumePath) !== 'None',
    csi: pick((spec) => spec.kubeletVolumePluginPath) !== 'None',
    windows: pick((spec) => spec.calicoNetwork.windowsDataplane) === 'HNS',
    certificateManagement: layers.some(({ spec }) => spec.certificateManagement),
  };
}

const layerOf = (resource: Held): Layer => ({ resource, spec: readSpec(specSchema, resource) });

export const readInstallation = (base: Held, overlay: Held | undefined): Installation =>
  merge(layerOf(base), overlay && layerOf(overlay));
