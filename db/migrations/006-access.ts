export const access = ``;
