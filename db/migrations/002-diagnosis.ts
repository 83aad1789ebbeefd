export const diagnosis = ``;
