export const workbench = ``;
