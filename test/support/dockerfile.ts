// Replays a Dockerfile without a container engine. A folder stands for each stage's file system, and this machine's
// Node and npm for the base image.
import { cpSync, mkdirSync, mkdtempSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { matchesGlob } from '../../src/base/glob.ts';
import { sourceFiles, succeed } from './installed.ts';
import { projectRoot } from './needs.ts';

const linesOf = (file) =>
  readFileSync(join(projectRoot, file), 'utf8')
    .replaceAll('\\\n', '')
    .split('\n')
    .filter((line) => line && !line.startsWith('#'));

/** Whether the pattern matches the file or a folder above it. */
function covers(pattern, file) {
  const steps = file.split('/');
  return pattern.split('/').every((glob, at) => at < steps.length && matchesGlob(glob, steps[at]));
}

async function buildContext() {
  const patterns = linesOf('.dockerignore');
  const lastMatch = (file) => patterns.findLast((pattern) => covers(pattern.replace(/^!/, ''), file));
  return (await sourceFiles()).filter((file) => lastMatch(file)?.startsWith('!') ?? true);
}

/** Keeps a RUN inside its stage's folder. This machine has no user `node`, and its npm cache is not ours to clean. */
function confined(command, root) {
  return command
    .replace(/(?<=\s)\//g, `${root}/`)
    .replace(' -o node -g node', '')
    .replace('npm cache clean --force', 'true');
}

/** Makes `build(dockerfile)`, which works in `dir`. Its builds share an `npm ci` that follows the same steps. */
export function imageBuilder(dir) {
  const installs = new Map();
  const linkAll = (from, to) => succeed(dir, 'cp', '-Rlf', '-P', `${from}/.`, to);

  async function run(command, { root, workdir, steps }) {
    const key = steps.join('\n');
    if (installs.has(key)) return linkAll(installs.get(key), root);
    await succeed(workdir, 'sh', '-c', confined(command, root));
    if (!command.startsWith('npm ci')) return;
    installs.set(key, mkdtempSync(join(dir, 'install-')));
    await linkAll(root, installs.get(key));
  }

  return async function build(dockerfile) {
    const context = await buildContext();
    const stages = new Map();
    let stage;

    function copy(words) {
      const from = words[0].startsWith('--from=') && stages.get(words.shift().slice('--from='.length));
      const [source, target] = [words[0], words.pop()];
      const placeOf = (file) => join(stage.workdir, target, target.endsWith('/') ? basename(file) : '');
      if (from) return cpSync(join(from.root, source), placeOf(source), { recursive: true, verbatimSymlinks: true });
      for (const pattern of words) {
        const files = context.filter((file) => covers(pattern, file));
        if (files.length === 0) throw new Error(`${pattern} is not in the build context`);
        for (const file of files) {
          const inFolder = file.startsWith(`${pattern}/`) && join(stage.workdir, target, file.slice(pattern.length));
          cpSync(join(projectRoot, file), inFolder || placeOf(file));
        }
      }
    }

    for (const line of linesOf(dockerfile)) {
      const [instruction, ...words] = line.split(/\s+/);
      const execForm = () => JSON.parse(line.slice(line.indexOf('[')));
      stage?.steps.push(line);
      switch (instruction) {
        case 'FROM':
          stage = { root: mkdtempSync(join(dir, 'stage-')), steps: [line], env: {} };
          mkdirSync(join(stage.root, 'usr/local/bin'), { recursive: true });
          stages.set(words[2], stage);
          break;
        case 'WORKDIR':
          stage.workdir = join(stage.root, words[0]);
          mkdirSync(stage.workdir, { recursive: true });
          break;
        case 'COPY':
          copy(words);
          break;
        case 'RUN':
          await run(words.join(' '), stage);
          break;
        case 'ENV':
          Object.assign(stage.env, Object.fromEntries(words.map((word) => word.split('='))));
          break;
        case 'ENTRYPOINT':
        case 'CMD':
        case 'HEALTHCHECK':
          stage[instruction.toLowerCase()] = execForm();
          break;
        default:
          if (!['USER', 'VOLUME', 'EXPOSE'].includes(instruction)) throw new Error(`Cannot replay: ${line}`);
      }
    }
    return { ...stage, env: { PATH: `${stage.root}/usr/local/bin:${process.env.PATH}`, ...stage.env } };
  };
}
