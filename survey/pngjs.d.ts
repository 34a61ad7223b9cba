// The part of pngjs that the survey uses.
declare module "pngjs" {
  export class PNG {
    constructor(options: { width: number; height: number });
    static sync: { write(png: PNG): Buffer; read(file: Buffer): PNG };
    width: number;
    height: number;
    /** RGBA, in rows from the top. */
    data: Buffer;
  }
}
