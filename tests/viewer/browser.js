// Runs the program and the browser, for the tests and for tools/pictures.
import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const PROGRAM = resolve(process.env.PHYSSIM ?? join(ROOT, "build/physsim"));

export const folder = mkdtempSync(join(tmpdir(), "physsim-viewer-"));
process.on("exit", () => rmSync(folder, { recursive: true, force: true }));

/** Gives standard output. Anything but the exit status `wanted` is an error. */
export function physsimExiting(wanted, ...words) {
  const done = spawnSync(PROGRAM, words, { cwd: folder, encoding: "utf8" });
  if (done.status !== wanted)
    throw (
      done.error ?? new Error(`physsim ${words.join(" ")}: status ${done.status}\n${done.stderr}`)
    );
  return done.stdout;
}

export function physsim(...words) {
  return physsimExiting(0, ...words);
}

/** A phone held upright. */
export const PHONE = { width: 390, height: 740, touch: true };

function findProgram(variable, usual) {
  const name = process.env[variable] ?? usual;
  const found = process.env.PATH.split(delimiter)
    .map((path) => resolve(path, name))
    .find(existsSync);
  if (!found) throw new Error(`${name} is not on PATH; install it, or set ${variable}`);
  return found;
}

export async function launchFirefox() {
  const { default: puppeteer } = await import("puppeteer-core");
  const executablePath = findProgram("FIREFOX", "firefox-esr");
  return puppeteer.launch({
    browser: "firefox",
    executablePath,
    defaultViewport: null,
    timeout: 120000,
  });
}

export async function launch() {
  const { default: puppeteer } = await import("puppeteer-core");
  const executablePath = findProgram("CHROMIUM", "chromium");
  const args = [
    "--use-angle=swiftshader",
    "--enable-unsafe-swiftshader",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
  ];
  if (process.getuid?.() === 0) args.push("--no-sandbox");
  return puppeteer.launch({ executablePath, args, pipe: true, timeout: 120000 });
}

/** Waits until the page has drawn what it was last asked to. */
export function settle(page) {
  return page.evaluate(
    () => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))),
  );
}

/** In Firefox 140, the page's security policy blocks puppeteer's own way to wait. */
async function loaded(page) {
  const deadline = Date.now() + page.getDefaultTimeout();
  while (await page.evaluate(() => document.body.dataset.state === "loading")) {
    if (Date.now() > deadline) throw new Error("the page did not finish loading");
    await settle(page);
  }
}

/** Opens a page of the working folder. `page.problems` gathers its errors and network requests. */
export async function open(
  browser,
  file,
  { wishes = "time=0", width = 760, height = 420, touch = false, prepare } = {},
) {
  const page = await browser.newPage();
  const address = pathToFileURL(resolve(folder, file)).href;
  page.setDefaultTimeout(120000);
  page.problems = [];
  page.on("pageerror", (error) => page.problems.push(error.message));
  page.on("dialog", (dialog) => page.problems.push(dialog.message()) && dialog.dismiss());
  page.on("console", (message) => {
    if (message.type() === "error" || /THREE|INVALID_/.test(message.text()))
      page.problems.push(message.text());
  });
  page.on("request", (request) => {
    if (!request.url().startsWith("data:") && !request.url().startsWith(address))
      page.problems.push(request.url());
  });
  // Firefox 140 lacks a command that resizing sends, so its window keeps its size.
  if (page.viewport())
    await page.setViewport({ width, height, ...(touch && { hasTouch: true, isMobile: true }) });
  if (prepare) await page.evaluateOnNewDocument(prepare);
  await page.goto(`${address}#${wishes}`);
  await loaded(page);
  await settle(page);
  return page;
}
