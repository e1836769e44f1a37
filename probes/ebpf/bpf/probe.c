// The probe's programs. Each begins by asking whether the current task is
// watched, and does nothing more for any other.
//
// A call is copied at its exit. By then the kernel has paged its arguments in,
// its result is known, and calls that seccomp refused pass by too. Two kinds are
// also copied at their entry: an exec, as success destroys the caller's memory,
// and a call with two paths, which may move the folder that they start from.

#include "call.h"

char licence[] SEC("license") = "Dual MIT/GPL";

// Call numbers from this one up belong to another ABI. The loader sets it.
const volatile __u32 first_foreign;

// The loader counts the sandboxes that it has watched. Marks of earlier ones are void.
volatile __u32 turn;

// A mark is on the guest, where the loader puts it, and on each thread of its
// descendants. The kernel frees it with the task, so no reused PID inherits one.
struct mark {
	__u32 turn;
	__u32 level;     // the depth of the guest's PID namespace
	__u32 pid, ppid; // in that namespace
	__u32 inner;     // the PID in the process's own
	bool watched;    // false for the guest
	bool entered;    // the call in progress got past seccomp
};

struct {
	__uint(type, BPF_MAP_TYPE_TASK_STORAGE);
	__uint(map_flags, BPF_F_NO_PREALLOC);
	__type(key, int);
	__type(value, struct mark);
} marks SEC(".maps");

// One program may preempt another, but never itself, so each has its own draft.
enum writer { ON_ENTER, ON_EXIT, ON_EXEC, WRITERS };

struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, WRITERS);
	__type(key, __u32);
	__uint(value_size, sizeof(struct draft));
} drafts SEC(".maps");

static __always_inline struct mark *watched(struct task_struct *task)
{
	struct mark *mark = bpf_task_storage_get(&marks, task, NULL, 0);
	return mark && mark->watched && mark->turn == turn ? mark : NULL;
}

static __always_inline struct draft *begin(__u32 writer, struct mark *mark, __u32 thread)
{
	struct draft *d = bpf_map_lookup_elem(&drafts, &writer);
	if (d) {
		d->used = 0;
		d->head = (struct head){.thread = thread, .pid = mark->pid, .ppid = mark->ppid, .inner = mark->inner};
	}
	return d;
}

static __always_inline void copy_registers(struct draft *d, struct pt_regs *regs)
{
	__u64 args[] = CALL_ARGUMENTS(regs);
	__builtin_memcpy(d->head.args, args, sizeof(args));
	d->head.nr = (__u32)CALL_NUMBER(regs);
}

static __always_inline void announce(enum record_kind kind, struct mark *mark)
{
	struct head head = {.kind = kind, .pid = mark->pid, .ppid = mark->ppid, .inner = mark->inner};
	send(&head, sizeof(head));
}

SEC("tp_btf/sys_enter")
int BPF_PROG(on_enter, struct pt_regs *regs, long nr)
{
	struct call *call = reported_call(nr);
	if (!call)
		return 0;
	struct task_struct *task = bpf_get_current_task_btf();
	struct mark *mark = watched(task);
	if (!mark || IN_32_BIT_CALL(task))
		return 0;

	mark->entered = true;
	struct draft *d = call->argv || call->to.name ? begin(ON_ENTER, mark, task->pid) : NULL;
	if (d) {
		copy_registers(d, regs);
		copy_arguments(d, call);
		send_draft(d, RECORD_PART);
	}
	return 0;
}

SEC("tp_btf/sys_exit")
int BPF_PROG(on_exit, struct pt_regs *regs, long result)
{
	struct task_struct *task = bpf_get_current_task_btf();
	struct mark *mark = watched(task);
	if (!mark)
		return 0;

	bool entered = mark->entered;
	mark->entered = false;
	__u32 nr = CALL_NUMBER(regs);
	if (nr != NO_CALL && (nr >= first_foreign || IN_32_BIT_CALL(task))) {
		if (!entered) // or else it is a native exec of a 32-bit program
			announce(RECORD_FOREIGN, mark);
		return 0;
	}
	struct call *call = reported_call(nr);
	if (!call || (call->argv && result == 0)) // on_exec has reported that
		return 0;
	struct draft *d = begin(ON_EXIT, mark, task->pid);
	if (!d)
		return 0;
	copy_registers(d, regs);
	if (!is_of_interest(d, call))
		return 0;

	d->head.result = result;
	copy_arguments(d, call);
	if (call->opens && result >= 0)
		copy_file(d, result);
	send_draft(d, entered ? RECORD_RETURNED : RECORD_SKIPPED);
	return 0;
}

// on_exec adds the kernel's own copies of the name and the arguments, as the
// caller's may not have been paged in at entry.
SEC("tp_btf/sched_process_exec")
int BPF_PROG(on_exec, struct task_struct *task, int former_thread, struct linux_binprm *exec)
{
	struct mark *mark = watched(task);
	struct draft *d = mark ? begin(ON_EXEC, mark, former_thread) : NULL;
	if (!d)
		return 0;

	long size = bpf_probe_read_kernel_str(next_data(d), PATH_MAX + NAME_MAX, exec->filename);
	if (size > 0)
		keep(d, ITEM_FILENAME, exec->interp != exec->filename, size - 1);
	struct file *program = BPF_CORE_READ(exec, file);
	copy_path(d, DESCRIPTOR_PROGRAM, (__u64)&program->f_path);
	copy_stack(d, task->mm);
	send_draft(d, RECORD_EXECUTED);
	return 0;
}

// pid_at gives a process's PID in the namespace at a depth.
static __always_inline __u32 pid_at(struct task_struct *leader, __u32 level)
{
	struct pid *pid = BPF_CORE_READ(leader, thread_pid);
	struct upid *number = (void *)&pid->numbers[0] + level * bpf_core_type_size(struct upid);
	return BPF_CORE_READ(number, nr);
}

// on_fork runs before the child does, so none of the child's calls is missed.
SEC("tp_btf/sched_process_fork")
int BPF_PROG(on_fork, struct task_struct *parent, struct task_struct *child)
{
	struct task_struct *leader = parent->group_leader;
	struct mark *from = bpf_task_storage_get(&marks, leader, NULL, 0);
	bool is_thread = child->tgid == parent->tgid;
	if (!from || from->turn != turn || (is_thread && !from->watched))
		return 0;

	struct mark mark = *from;
	mark.watched = true;
	mark.entered = false;
	if (!from->watched)
		mark.level = BPF_CORE_READ(leader, thread_pid, level);
	if (!is_thread) {
		mark.pid = pid_at(child, mark.level);
		mark.ppid = pid_at(leader, mark.level);
		mark.inner = pid_at(child, BPF_CORE_READ(child, thread_pid, level));
		announce(RECORD_FORKED, &mark);
	}
	if (!bpf_task_storage_get(&marks, child, &mark, BPF_LOCAL_STORAGE_GET_F_CREATE))
		count_drop();
	return 0;
}

// Threads that end together may each find itself the last; the reader keeps one.
SEC("tp_btf/sched_process_exit")
int BPF_PROG(on_end, struct task_struct *task)
{
	struct mark *mark = watched(task);
	if (mark && task->signal->live.counter == 0)
		announce(RECORD_EXITED, mark);
	return 0;
}
