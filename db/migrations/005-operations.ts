export const operations = ``;
