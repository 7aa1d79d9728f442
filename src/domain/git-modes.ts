/** The modes by which git marks an entry that is no plain file. */
export const SUBMODULE = "160000"
export const LINK = "120000"
