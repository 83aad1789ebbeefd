/** For searching. The databases' own case folding knows only ASCII. */
export function fold(text: string): string {
  return text.normalize('NFKC').toLowerCase();
}
