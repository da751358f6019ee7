import type { UndatedEvent } from '../agent.ts';
import { asObject, asText, blocksOf, type Json } from '../json.ts';
import { isOpenTask } from '../tools.ts';

/** Follows a session's task list, which `TodoWrite` gives whole, and `TaskCreate` and `TaskUpdate` item by item. */
export class TaskList {
  private readonly open = new Set<string>();
  /** The calls that create an item. Only their results give its id. */
  private readonly creating = new Set<unknown>();

  /** An event for each change that the record makes. */
  read({ message, toolUseResult }: Json): UndatedEvent[] {
    return blocksOf(asObject(message).content).flatMap((block) => {
      const open = block.type === 'tool_use' ? this.called(block) : this.answered(block, asObject(toolUseResult));
      return open === null ? [] : { type: 'task-list', open };
    });
  }

  private called({ id, name, input }: Json): number | null {
    const args = asObject(input);
    if (name === 'TodoWrite') return blocksOf(args.todos).filter(isOpenTask).length;
    if (name === 'TaskCreate') this.creating.add(id);
    if (name !== 'TaskUpdate' || !args.status) return null;
    if (isOpenTask(args)) this.open.add(String(args.taskId));
    else this.open.delete(String(args.taskId));
    return this.open.size;
  }

  private answered({ tool_use_id: callId }: Json, { task, tasks }: Json): number | null {
    const before = this.open.size;
    const created = this.creating.delete(callId) && asText(asObject(task).id);
    if (created) this.open.add(created);
    // A listing shows what subagents have completed.
    for (const item of blocksOf(tasks)) if (!isOpenTask(item)) this.open.delete(String(item.id));
    return this.open.size === before ? null : this.open.size;
  }
}
