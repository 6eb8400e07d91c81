import { once } from "node:events";
import { type ClientHttp2Session, connect, createServer } from "node:http2";
import { createConnection } from "node:net";
import { basename, dirname, join } from "node:path";
import { buffer } from "node:stream/consumers";
import protobuf from "protobufjs";
import { runConfined, withWorkspace } from "../../tools/confine.ts";
import { THRIFT } from "./sandbox.ts";

/** The fields of Terraform's plugin protocol 5 that the mock reads or writes. What it passes on stays bytes. */
const { root } = protobuf.parse(`syntax = "proto3";
  message Entry { string key = 1; bytes value = 2; }
  message Schemas { bytes provider = 1; repeated Entry resources = 2; repeated Entry data = 3; repeated Entry functions = 7; }
  message Attribute { string name = 1; string type = 2; bool computed = 6; bool writeOnly = 10; }
  message Block { repeated Attribute attributes = 2; }
  message Schema { Block block = 2; }
  message Dynamic { bytes msgpack = 1; }
  message Change { string type = 1; Dynamic proposed = 3; Dynamic config = 4; }
  message Planned { Dynamic state = 1; bool legacyTypeSystem = 5; }
  message Applied { Dynamic state = 1; bytes private = 2; bool legacyTypeSystem = 4; }
  message Read { string type = 1; Dynamic config = 2; }
  message WasRead { Dynamic state = 1; }`);

export function decode<T>(type: string, message: Uint8Array): T {
  return root.lookupType(type).decode(message) as T;
}

export function encode(type: string, fields: object): Uint8Array {
  return root.lookupType(type).encode(fields).finish();
}

/** Answers a gRPC method of the provider service; undefined if it has none of that name. */
export type Service = (method: string, request: Buffer) => Promise<Uint8Array | undefined>;

const SERVICE = "/tfplugin5.Provider/";
const GRPC = { "content-type": "application/grpc" };
const OK = "0";
const UNIMPLEMENTED = "12";
const HEADER_BYTES = 5;
const ENVIRONMENT = {
  ...THRIFT,
  TF_PLUGIN_MAGIC_COOKIE: "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2",
  PLUGIN_PROTOCOL_VERSIONS: "5",
  TF_LOG_SDK: "off",
  TF_LOG_PROVIDER: "off",
  TMPDIR: "/job/out",
};

function framed(message: Uint8Array): Buffer {
  const frame = Buffer.concat([Buffer.alloc(HEADER_BYTES), message]);
  frame.writeUInt32BE(message.length, 1);
  return frame;
}

async function call(session: ClientHttp2Session, path: string, message: Uint8Array): Promise<Buffer> {
  const stream = session.request({ ":method": "POST", ":path": path, te: "trailers", ...GRPC });
  const reply = await buffer(stream.end(framed(message)));
  if (reply.length < HEADER_BYTES) throw new Error(`the provider did not answer ${basename(path)}`);
  return reply.subarray(HEADER_BYTES);
}

export interface Plugin {
  call(method: string, request: Uint8Array): Promise<Buffer>;
  stop(): Promise<void>;
}

/** Starts a real provider in a sandbox of its own. */
export function startPlugin(command: string): Promise<Plugin> {
  return new Promise((resolve, reject) => {
    const ended = withWorkspace((workspace) => {
      const onLine = (greeting: string): void => {
        const socket = join(workspace, "out", basename(greeting.split("|")[3] ?? ""));
        const session = connect("http://provider", {
          createConnection: () => createConnection(socket),
          maxSessionMemory: 256,
        });
        session.on("error", reject);
        const stop = async (): Promise<void> => {
          // It ends without a reply.
          await call(session, "/plugin.GRPCController/Shutdown", Buffer.alloc(0)).catch(() => {});
          session.destroy();
          await ended;
        };
        resolve({ call: (method, request) => call(session, SERVICE + method, request), stop });
      };
      return runConfined({ runner: "native", command, mounts: [dirname(command)] }, workspace, [], {
        env: ENVIRONMENT,
        onLine,
      });
    }).then(({ stderr }) => reject(new Error(`the provider ended: ${stderr.slice(-200)}`)), reject);
  });
}

/** Serves on a Unix socket until the returned function is called. A service that throws is reported to `onError`. */
export async function serve(socket: string, service: Service, onError: (error: unknown) => void): Promise<() => void> {
  const server = createServer().on("stream", (stream, { ":path": path = "" }) => {
    const chunks: Buffer[] = [];
    stream.on("error", () => {}).on("data", (chunk) => chunks.push(chunk as Buffer));
    stream.on("end", async () => {
      const request = Buffer.concat(chunks).subarray(HEADER_BYTES);
      const reply = await service(path.replace(SERVICE, ""), request).catch(onError);
      if (stream.destroyed) return;
      stream.respond({ ":status": 200, ...GRPC }, { waitForTrailers: true });
      stream.on("wantTrailers", () => stream.sendTrailers({ "grpc-status": reply ? OK : UNIMPLEMENTED }));
      stream.end(reply ? framed(reply) : undefined);
    });
  });
  await once(server.listen(socket), "listening");
  return () => server.close();
}
