import { SaxesParser } from 'saxes';
import { messageOf, UserError } from '../../../model/errors';
import { refusal, tooLarge } from '../files';

export interface XmlElement {
  name: string;
  attributes: Record<string, string>;
  children: XmlElement[];
  text: string;
  /** The `<tile>` children of layer data, which are far too many to be elements. */
  gids?: number[];
}

const MAX_DEPTH = 64;
const MAX_ELEMENTS = 2_000_000;

/** saxes reads no DTD and knows only XML's five entities, so nothing is ever fetched or expanded. */
export function parseXml(text: string): XmlElement {
  const parser = new SaxesParser();
  const root: XmlElement = { name: '', attributes: {}, children: [], text: '' };
  const open = [root];
  let elementCount = 0;
  parser.on('doctype', (doctype) => {
    if (doctype.includes('<!ENTITY')) throw refusal('it declares XML entities, which are never expanded');
  });
  parser.on('opentag', ({ name, attributes }) => {
    const parent = open[open.length - 1];
    const element = { name, attributes, children: [], text: '' };
    if (open.push(element) > MAX_DEPTH) throw tooLarge('XML nested too deep', open.length, MAX_DEPTH);
    if (name === 'tile' && (parent.name === 'data' || parent.name === 'chunk')) {
      parent.gids ??= [];
      parent.gids.push(Number(attributes.gid ?? 0));
    } else if (++elementCount > MAX_ELEMENTS) throw tooLarge('too many XML elements', elementCount, MAX_ELEMENTS);
    else parent.children.push(element);
  });
  const addText = (piece: string): void => {
    const element = open[open.length - 1];
    if (!element.gids) element.text += piece;
  };
  parser.on('text', addText);
  parser.on('cdata', addText);
  parser.on('closetag', () => open.pop());
  try {
    parser.write(text).close();
  } catch (error) {
    if (error instanceof UserError) throw error;
    throw refusal(`damaged XML: ${messageOf(error).replace(/^(\d+):(\d+):/, 'line $1, column $2:')}`);
  }
  return root.children[0];
}
