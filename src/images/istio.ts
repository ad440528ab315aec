import type { Resource } from '../model/resource.ts';
import type { Sighting } from './search.ts';
import { asText, descend, type Site } from './site.ts';

/** What Istio pulls from its hub, unless `values` names another image, and the component that can have its own hub. */
const PROGRAMS = [
  { name: 'proxyv2', values: ['global', 'proxy'] },
  { name: 'pilot', values: ['pilot'], component: 'pilot' },
];
const WITHOUT_PILOT = new Set<unknown>(['empty', 'remote']);

/** The images that an IstioOperator stands for by its `hub` alone. */
export function istioImages(root: Site, { group }: Resource): Sighting[] {
  if (group !== 'install.istio.io') return [];
  const spec = descend(root, 'spec');
  return PROGRAMS.flatMap(({ name, values, component }) => {
    const own = component ? [descend(spec, 'components', component), descend(spec, 'values', ...values)] : [];
    const setting = (key: string) =>
      [...own, spec, descend(spec, 'values', 'global')]
        .map((holder) => asText(descend(holder, key)))
        .find((text) => text?.value);
    const [hub, tag] = [setting('hub'), setting('tag')];
    const isOn = own[0]
      ? (descend(own[0], 'enabled').value ?? !WITHOUT_PILOT.has(descend(spec, 'profile').value))
      : true;
    if (!hub || !isOn || descend(spec, 'values', ...values, 'image').value) return [];
    return [{ pieces: [hub, `/${name}`, ...(tag ? [':', tag] : [])], site: hub, label: name }];
  });
}
