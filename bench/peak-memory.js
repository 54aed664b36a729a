// Preloaded into a measured command. Its last line of output is then its peak resident memory, in KiB.
process.on("exit", () => require("node:fs").writeSync(2, `\n${process.resourceUsage().maxRSS}\n`));
