import path from 'node:path';
import { toJsonSchema } from '@valibot/to-json-schema';
import { build } from 'rolldown';
import { ROOT } from './project.mjs';

export const SCHEMA_FILE = path.join(ROOT, 'schema/imagegate.schema.json');

/** The text of the JSON Schema for editors, from the definition that imagegate itself validates by. */
export async function policyJsonSchema() {
  const { output } = await build({ cwd: ROOT, input: 'src/policy/schema.ts', platform: 'node', write: false });
  const { policySchema } = await import(`data:text/javascript,${encodeURIComponent(output[0].code)}`);
  // A check that is code has no form in JSON Schema, and is left to imagegate.
  const schema = toJsonSchema(policySchema, { typeMode: 'input', ignoreActions: ['check'] });
  return `${JSON.stringify({ $schema: schema.$schema, title: 'imagegate policy', ...schema }, null, 2)}\n`;
}
