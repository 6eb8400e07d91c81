import { z } from "zod";
import type { SourceFile } from "../formats/template.ts";
import type { Handler } from "../queue/serve.ts";

/** How this machine does one kind of job. A local run and a worker call the same service. */
export interface Service<Input, Output> extends Omit<Handler, "run"> {
  /** Checks the input of a job that came from a queue. */
  input: z.ZodType<Input>;
  /** Does a batch. Reports each input's output exactly once, in any order, as soon as it is known. */
  run(inputs: Input[], report: (output: Output, index: number) => void): Promise<void>;
}

/** The `run` of a service whose jobs gain nothing from being done together. */
export function oneByOne<Input, Output>(run: (input: Input) => Promise<Output>): Service<Input, Output>["run"] {
  return async (inputs, report) => {
    for (const [index, input] of inputs.entries()) report(await run(input), index);
  };
}

/** Offers a service to a queue. It answers a batch that `dispatch` sent with the outputs in order. */
export function handlerOf<Input, Output>(service: Service<Input, Output>): Handler {
  const batch = z.array(z.object({ input: service.input }));
  return {
    need: service.need,
    about: service.about,
    pool: service.pool,
    async run(data) {
      const inputs = batch.parse(data).map(({ input }) => input);
      const outputs: Output[] = [];
      await service.run(inputs, (output, index) => {
        outputs[index] = output;
      });
      return outputs;
    },
  };
}

/** The files of a job, which a worker may write to its disk. */
export const jobFiles: z.ZodType<SourceFile[]> = z.array(
  z.object({
    path: z.string().refine((path) => !/^[\\/]|(^|[\\/])\.\.([\\/]|$)/.test(path), "a path leaves its folder"),
    text: z.string(),
  }),
);
