/** The source was reached and lacks what was asked for, so no cache or network would help. */
export class Absent extends Error {}
