import path from 'node:path';
import { describe, expect, it } from 'vitest';
import { restart } from '../../../main/agents/claude/restart.ts';
import { Home, ROOT } from '../../support/home.ts';

const exactly = (...words) => restart.readLaunch(words, true);
const bySpaces = (line) => restart.readLaunch(line.split(' '), false);

describe("a client's command line", () => {
  it('keeps what bears on permissions, and drops the prompt and the choice of a session', () => {
    const narrowing = ['--tools', '', '--disallowedTools', 'Bash(rm *)', 'Edit', '--settings={"a": 1}'];
    expect(exactly('node', '/opt/claude-code/cli.js', '-p', 'Fix it', '-r', 'abc', ...narrowing, '-c')).toEqual({
      flags: narrowing,
    });
  });

  it('takes nothing after -- for a flag', () => {
    expect(exactly('claude', '--', '--dangerously-skip-permissions')).toEqual({ flags: [] });
  });

  it('is refused for a flag that is not known, whose value stays unsaid', () => {
    expect(exactly('claude', '--new-fence=secret').obstacle).toBe(
      'it was started with --new-fence, which is not known to be safe',
    );
  });

  it('is read without its quotes where that leaves no doubt', () => {
    expect(bySpaces('C:\\Users\\Ann Lee\\claude.exe --add-dir ..\\lib --model opus Fix the cart')).toEqual({
      flags: ['--add-dir', '..\\lib', '--model', 'opus'],
    });
  });

  it.each([
    'claude Explain --dangerously-skip-permissions',
    'claude --disallowedTools Bash(rm *)',
    'claude -p --allowedTools  --disallowedTools Bash',
    'claude -p --allowedTools --disallowedTools Bash',
    'claude -p --tools',
    'claude --permission-mode  plan the work',
    'claude --disallowedTools Read(caf??)',
    'claude --setting-sources user, project',
    'claude --settings /My Folder/strict.json',
    'claude --append-system-prompt Avoid --dangerously-skip-permissions',
  ])('is refused without its quotes: %s', (line) => {
    expect(bySpaces(line).obstacle).toContain('cannot be told');
  });
});

describe('the permission mode of a restart', () => {
  const SKIP = '--dangerously-skip-permissions';
  it.each([
    [[SKIP], ['bypassPermissions'], [SKIP]],
    [[SKIP], ['bypassPermissions', 'plan'], ['--permission-mode', 'plan']],
    [
      ['--permission-mode', 'auto'],
      ['auto', 'default'],
      ['--permission-mode', 'default'],
    ],
    [['--permission-mode', 'plan'], [], ['--permission-mode', 'plan']],
    [[], ['bypassPermissions'], []],
  ])('started with %j and then in %j, is %j', async (flags, modes, expected) => {
    const home = new Home();
    const transcriptPath = home.append(
      's',
      modes.map((permissionMode) => ({ type: 'permission-mode', permissionMode })),
    );
    const request = { sessionId: 's', root: home.path('.claude/projects'), transcriptPath, flags, prompt: 'Go' };
    expect((await restart.command(request, home.places)).argv.slice(4, -2)).toEqual(expected);
  });

  const recorded = (permissionMode) => ({ type: 'permission-mode', permissionMode });
  const attached = (type) => ({ type: 'attachment', attachment: { type } });
  it.each([
    ['it began to plan', [recorded('bypassPermissions'), attached('plan_mode')], [], 'plan'],
    ['it began to plan, headless', [attached('plan_mode')], [], 'plan', true],
    ['its plan was approved', [recorded('auto'), attached('plan_mode'), attached('plan_mode_exit')], [], 'default'],
    ['a hook saw a narrower mode', [recorded('bypassPermissions')], ['auto', 'acceptEdits'], 'acceptEdits'],
    ['a hook saw a wider mode', [recorded('default')], ['auto'], 'default'],
    ['a hook saw a narrower mode earlier', [recorded('auto')], ['plan', 'auto'], 'auto'],
  ])('is the narrowest in question when %s', async (_, records, seenByHooks, mode, isHeadless = false) => {
    const home = new Home();
    const transcriptPath = home.append('s', records);
    for (const [index, permission_mode] of seenByHooks.entries()) {
      const event = { session_id: 's', hook_event_name: ['PostToolUseFailure', 'PostToolUse'][index], permission_mode };
      await home.spawn(process.execPath, [path.join(ROOT, 'dist/hook.cjs')], { input: JSON.stringify(event) }).ended;
    }
    const request = { sessionId: 's', root: home.path('.claude/projects'), transcriptPath, flags: [SKIP], isHeadless };
    expect((await restart.command(request, home.places)).argv.slice(4, -2)).toEqual(['--permission-mode', mode]);
  });
});
