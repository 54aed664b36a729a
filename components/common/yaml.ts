import {
  type CreateNodeOptions,
  type DocumentOptions,
  type SchemaOptions,
  stringify,
  type ToStringOptions,
} from "yaml";
import { memoized } from "./memo";

type Format = DocumentOptions & SchemaOptions & CreateNodeOptions & ToStringOptions;

/** For JSON data. Writing YAML is slow, and most clusters get the same files. */
export const toYaml = memoized((data: unknown, format?: Format): string => stringify(data, format));
