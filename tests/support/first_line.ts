/** The first line that a process prints, such as a server's address. It rejects if the process ends without one. */
export async function firstLine(child: Deno.ChildProcess) {
  let text = "";
  for await (const chunk of child.stdout.pipeThrough(new TextDecoderStream())) {
    text += chunk;
    if (text.includes("\n")) return text.split("\n")[0];
  }
  throw new Error(`The process ended with ${JSON.stringify(await child.status)}, having printed "${text}".`);
}
