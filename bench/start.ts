/** What the program does in a group's stack before it asks a cluster. Its arguments are the fleet's file and the group. */
import "../fleet";
import { plan } from "../fleet/plan";
import { sourcesFromFile } from "../fleet/stack/sources";

const [file = "", group] = process.argv.slice(2);
void plan({ ...sourcesFromFile(file), part: { group } });
