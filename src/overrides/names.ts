import { hostLength, normalize, splitName } from '../images/name.ts';

export const repositoryOf = (image: string): string => splitName(normalize(image)).repository;

/** The repository without its host: two registries may serve one program, and two tags are two versions of it. */
export function programOf(image: string): string {
  const repository = repositoryOf(image);
  return repository.slice(hostLength(repository));
}

export const lastSegment = (image: string): string => splitName(image).repository.split('/').at(-1) ?? '';
