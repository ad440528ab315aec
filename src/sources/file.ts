import { locateFolder } from './folder.ts';
import { redirect } from './redirect.ts';
import type { SourceContext } from './sources.ts';
import { latest, shelfFor } from './store.ts';

export async function getFile(written: string, context: SourceContext): Promise<Buffer> {
  const to = redirect(written, context.policy) ?? { url: written };
  if ('folder' in to) {
    const { tree, path } = locateFolder(to.folder, context);
    return tree.bytes(path);
  }
  return latest(shelfFor('files', to.url), '', context.offline, async () => {
    const { download } = await import('../net/http.ts');
    return download(to.url);
  });
}
