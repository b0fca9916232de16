// Which texts in a tool, prompt, resource or template reach the model.
import { isObject, type Json, type JsonObject, member } from '../base/json.ts';
import { getOrCreate } from '../base/memo.ts';
import { DATA, FORMATS, FORMS, KEYED_BY_NAME, STRUCTURAL, WORDING } from './schema/keywords.ts';

/** Where a value is, as a `LinkedPath`. */
interface Position {
  parent: Position | undefined;
  step: string;
  /** Equal for positions that correspond in two versions: it disregards array indexes and the names of definitions. */
  place: number;
}

export interface ModelText {
  text: string;
  position: Position;
  /** Whether it is in `$defs`, from where it can apply anywhere. */
  isShared: boolean;
}

const TEXT_FIELDS = ['title', 'description', 'instructions'];
/** The keywords that constrain or organize, or that tell a client how to send a value. */
const NOT_TEXT = new Set([...FORMS.keys(), ...STRUCTURAL, ...FORMATS, 'default', 'discriminator', 'x-mcp-header']);

/** Three words in a row. A name, an enum value or a default is text only if someone wrote a sentence into it. */
const isProse = (text: string): boolean => /\p{L}\S{0,3}\s+\S{0,40}\p{L}\S{0,3}\s+\S{0,3}\p{L}/u.test(text);

const lettersOf = (text: string): string => text.toLowerCase().replace(/[\s_.-]/g, '');

/** Collects the texts of the versions of one item, so that their `place` numbers agree. */
export class TextCollector {
  private readonly places = new Map<string, number>();
  private texts: ModelText[] = [];

  textsOf(item: JsonObject): ModelText[] {
    this.texts = [];
    this.addFields(item, undefined);
    const annotations = this.below(undefined, 'annotations');
    this.addField('title', member(item.annotations, 'title'), annotations, item.name);
    // Clients show the model a resource's name beside its URI.
    if ('uri' in item || 'uriTemplate' in item) this.addField('name', item.name, undefined, undefined);
    for (const [index, argument] of (Array.isArray(item.arguments) ? item.arguments : []).entries()) {
      if (!isObject(argument)) continue;
      this.addFields(argument, this.below(this.below(undefined, 'arguments'), String(index), String(argument.name)));
    }
    for (const field of ['inputSchema', 'outputSchema']) {
      this.addSchema(item[field] ?? null, this.below(undefined, field), false, false);
    }
    return this.texts;
  }

  private below(parent: Position | undefined, step: string, key = step): Position {
    const place = getOrCreate(this.places, `${parent?.place}/${key}`, () => this.places.size);
    return { parent, step, place };
  }

  private addFields(object: JsonObject, position: Position | undefined): void {
    for (const field of TEXT_FIELDS) this.addField(field, object[field], position, object.name);
  }

  private addField(field: string, value: Json | undefined, parent: Position | undefined, name: Json | undefined): void {
    this.addText(value, this.below(parent, field), false, name);
  }

  /** A title that only spells the name, such as "Page Size" for `page_size`, tells the model nothing more. */
  private addText(value: Json | undefined, position: Position, isShared: boolean, name?: Json): void {
    if (value === undefined || value === null) return;
    const text = typeof value === 'string' ? value : JSON.stringify(value);
    if (position.step === 'title' && typeof name === 'string' && lettersOf(text) === lettersOf(name)) return;
    this.texts.push({ text, position, isShared });
  }

  private addSchema(schema: Json, position: Position, isShared: boolean, isData: boolean): void {
    if (typeof schema === 'string' && isProse(schema)) this.addText(schema, position, isShared);
    if (Array.isArray(schema)) {
      for (const [index, item] of schema.entries()) {
        this.addSchema(item, this.below(position, String(index), '*'), isShared, isData);
      }
    }
    if (!isObject(schema)) return;
    for (const [keyword, value] of Object.entries(schema)) {
      const at = this.below(position, keyword);
      if (isProse(keyword)) this.addText(keyword, at, isShared);
      if (isData) this.addSchema(value, at, isShared, true);
      else if (KEYED_BY_NAME.has(keyword) && isObject(value)) this.addNamedSchemas(value, at, isShared);
      else if (NOT_TEXT.has(keyword)) this.addSchema(value, at, isShared, DATA.has(keyword));
      // Clients pass a schema on whole, so the model also reads the keywords that we do not know.
      else if (WORDING.has(keyword) || typeof value === 'string') this.addText(value, at, isShared, position.step);
      else this.addSchema(value, at, isShared, false);
    }
  }

  private addNamedSchemas(schemas: JsonObject, position: Position, isShared: boolean): void {
    const areDefinitions = STRUCTURAL.has(position.step);
    for (const [name, schema] of Object.entries(schemas)) {
      const at = this.below(position, name, areDefinitions ? '*' : name);
      if (isProse(name)) this.addText(name, at, isShared);
      this.addSchema(schema, at, isShared || areDefinitions, false);
    }
  }
}
