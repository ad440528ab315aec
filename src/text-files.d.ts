/** The build puts in the file's text. */
declare module '*.yml' {
  const text: string;
  export default text;
}
