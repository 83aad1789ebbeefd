export const maps = ``;
