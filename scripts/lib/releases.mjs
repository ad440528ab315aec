// The programs that the example, the tests, CI and the benchmark run: each one's conda-forge package and official release.
const os = process.platform;
const arch = process.arch === 'x64' ? 'amd64' : process.arch;
/** The same, as `uname` spells them. */
const uname = `${os === 'darwin' ? 'Darwin' : 'Linux'}_${process.arch === 'x64' ? 'x86_64' : process.arch}`;

const onGitHub = (repository, tag) => `https://github.com/${repository}/releases/download/${tag}`;

const helm = (version) => ({
  program: 'helm',
  version,
  conda: 'kubernetes-helm',
  base: 'https://get.helm.sh',
  file: `helm-v${version}-${os}-${arch}.tar.gz`,
  checksums: `helm-v${version}-${os}-${arch}.tar.gz.sha256sum`,
  folder: `${os}-${arch}`,
});

const node = (version) => ({
  program: 'node',
  version,
  conda: 'nodejs',
  base: `https://nodejs.org/dist/v${version}`,
  file: `node-v${version}-${os}-${process.arch}.tar.gz`,
  checksums: 'SHASUMS256.txt',
  folder: `node-v${version}-${os}-${process.arch}/bin`,
});

const kubectl = (version) => ({
  program: 'kubectl',
  version,
  conda: 'kubernetes-client',
  base: `https://dl.k8s.io/release/v${version}/bin/${os}/${arch}`,
  file: 'kubectl',
  checksums: 'kubectl.sha256',
});

/** `VERSION` in a name stands for the version. */
function released(program, version, repository, { tag = 'vVERSION', file, checksums = 'checksums.txt' }) {
  const named = (text) => text.replace('VERSION', version);
  const base = onGitHub(repository, named(tag));
  return { program, version, conda: program, base, file: `${named(file)}.tar.gz`, checksums: named(checksums) };
}

export const RELEASES = {
  helm: helm('4.2.0'),
  helm3: helm('3.19.0'),
  node20: node('20.20.2'),
  node24: node('24.16.0'),
  kubectl: kubectl('1.34.3'),
  kustomize: released('kustomize', '5.8.1', 'kubernetes-sigs/kustomize', {
    tag: 'kustomize%2FvVERSION',
    file: `kustomize_vVERSION_${os}_${arch}`,
  }),
  crane: released('crane', '0.21.6', 'google/go-containerregistry', { file: `go-containerregistry_${uname}` }),
  helmfile: released('helmfile', '1.5.2', 'helmfile/helmfile', {
    file: `helmfile_VERSION_${os}_${arch}`,
    checksums: 'helmfile_VERSION_checksums.txt',
  }),
  actionlint: released('actionlint', '1.7.12', 'rhysd/actionlint', {
    file: `actionlint_VERSION_${os}_${arch}`,
    checksums: 'actionlint_VERSION_checksums.txt',
  }),
  act: released('act', '0.2.87', 'nektos/act', { file: `act_${uname}` }),
  conftest: released('conftest', '0.68.0', 'open-policy-agent/conftest', { file: `conftest_VERSION_${uname}` }),
};
