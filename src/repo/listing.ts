import { git } from './git.ts';

/** What git sees in the working tree. Ignored files are not listed. */
export interface Listing {
  files: string[];
  untracked: string[];
  links: string[];
  submodules: string[];
  /** Tracked, but left out of a sparse checkout. */
  absent: string[];
}

export const LINK_MODE = '120000';
export const SUBMODULE_MODE = '160000';

export async function listFiles(root: string, gitOptions: string[]): Promise<Listing> {
  const listing: Listing = { files: [], untracked: [], links: [], submodules: [], absent: [] };
  const output = await git(root, [...gitOptions, 'ls-files', '-z', '-t', '--stage', '--others', '--exclude-standard']);
  let previous: string | undefined;
  for (const line of output.split('\0')) {
    const untracked = line[0] === '?';
    const file = line.slice(untracked ? 2 : line.indexOf('\t') + 1);
    // A conflicted file is listed once a stage, and a nested clone as a folder.
    if (file === '' || file === previous || file.endsWith('/')) continue;
    previous = file;
    if (untracked) listing.untracked.push(file);
    else if (line.startsWith(LINK_MODE, 2)) listing.links.push(file);
    if (line[0] === 'S') listing.absent.push(file);
    else if (!untracked && line.startsWith(SUBMODULE_MODE, 2)) listing.submodules.push(file);
    else listing.files.push(file);
  }
  return listing;
}
