import { embeddedIn } from './embedded.ts';
import { children, isText, type Site, textAt } from './site.ts';

function follow(site: Site, steps: string[]): Site[] {
  const [step] = steps;
  if (Array.isArray(site.value)) {
    return children(site).flatMap((item) => {
      const picked = step !== undefined && (step === String(item.key) || step === textAt(item, 'name'));
      const deeper = follow(item, steps);
      return step === '*' || picked ? [...deeper, ...follow(item, steps.slice(1))] : deeper;
    });
  }
  if (step === undefined) return [site];
  if (isText(site)) return (embeddedIn(site) ?? []).flatMap((root) => follow(root, steps));
  return children(site).flatMap((entry) => {
    const key = String(entry.key);
    const length = step === '*' ? 1 : key.split('.').length;
    return step === '*' || key === steps.slice(0, length).join('.') ? follow(entry, steps.slice(length)) : [];
  });
}

/**
 * The nodes at a dotted path. `*` stands for any key. Lists are searched item by item, unless a step gives an item's
 * index or name. A key may have dots of its own, and the path may lead on into embedded YAML or JSON.
 */
export const sitesAt = (root: Site, path: string): Site[] =>
  follow(
    root,
    path
      .replace(/\[\*?\]/g, '')
      .replace(/\[(\d+)\]/g, '.$1')
      .split('.'),
  );
