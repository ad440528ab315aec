export const MIRROR_POLICY = { '.imagegate.yml': 'allow: [mirror.example.com]\n' };

/** A Pod whose first image is on line 8, and each further one two lines below. */
export const pod = (name, ...images) =>
  `apiVersion: v1\nkind: Pod\nmetadata:\n  name: ${name}\nspec:\n  containers:\n` +
  images.map((image, index) => `    - name: c${index}\n      image: ${image}\n`).join('');

export const APP_IMAGE = '"{{ .Values.image.registry }}/{{ .Values.image.repository }}:{{ .Values.image.tag }}"';

/** A chart that runs quay.io/acme/NAME:1.0.0, with the registry on line 2 of its values. */
export function chart(dir, files = {}) {
  const name = dir.split('/').at(-1);
  const all = {
    'Chart.yaml': `apiVersion: v2\nname: ${name}\nversion: 1.0.0\n`,
    'values.yaml': `image:\n  registry: quay.io\n  repository: acme/${name}\n  tag: 1.0.0\n`,
    'templates/pod.yaml': pod(name, APP_IMAGE),
    ...files,
  };
  return Object.fromEntries(Object.entries(all).map(([file, content]) => [`${dir}/${file}`, content]));
}
