// The system-call table as the kernel side has it: for each number, when a call
// is of interest and where its pointers are. The loader fills it in.
#pragma once

#include "copy.h"

// The position of an argument, counted from 1. Zero means none.
typedef __u8 arg_t;

struct test {
	__u32 mask, value;
	arg_t arg;
	bool negated;
};

struct path_arg {
	arg_t dir, name;
};

#define MAX_TESTS 6

struct call {
	struct test any_of[MAX_TESTS];
	__u8 tests; // how many; none for a call that is not reported
	struct path_arg path, to;
	arg_t open_how, argv, addr, messages, count;
	bool opens;  // its result is a descriptor
	bool socket; // its first argument is one
};

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, 512);
	__type(key, __u32);
	__type(value, struct call);
} calls SEC(".maps");

static __always_inline struct call *reported_call(__u32 nr)
{
	struct call *call = bpf_map_lookup_elem(&calls, &nr);
	return call && call->tests ? call : NULL;
}

// The mask only informs the verifier.
static __always_inline __u64 argument(struct draft *d, arg_t n)
{
	return d->head.args[(n - 1) & 7];
}

__noinline int is_of_interest(struct draft *d, struct call *call)
{
	for (int i = 0; d && call && i < MAX_TESTS && i < call->tests; i++) {
		struct test *test = &call->any_of[i];
		if (((argument(d, test->arg) & test->mask) == test->value) != test->negated)
			return true;
	}
	return false;
}

// copy_path_arg copies a path and, unless it is absolute, what it starts from.
__noinline int copy_path_arg(struct draft *d, struct call *call, arg_t dir, arg_t name)
{
	if (!d || !call || !(dir | name))
		return 0;
	if (name) {
		char *text = next_data(d);
		bool absolute = copy_string(d, argument(d, name)) > 0 && text[0] == '/';
		if (absolute && !call->opens) { // it may lead through /proc/self
			copy_linked_file(d, argument(d, name));
			copy_file(d, AT_FDCWD);
		}
		if (absolute)
			return 0;
	}
	return copy_file(d, dir ? argument(d, dir) : AT_FDCWD);
}

// copy_arguments copies all that decoding the draft's call will ask for.
__noinline int copy_arguments(struct draft *d, struct call *call)
{
	if (!d || !call)
		return 0;
	copy_path_arg(d, call, call->path.dir, call->path.name);
	copy_path_arg(d, call, call->to.dir, call->to.name);
	if (call->open_how)
		copy_memory(d, ITEM_MEMORY, argument(d, call->open_how), 2 * sizeof(__u64)); // flags, mode
	if (call->argv)
		copy_argv(d, argument(d, call->argv));
	if (call->addr)
		copy_address(d, argument(d, call->addr), argument(d, call->addr + 1));
	if (call->messages)
		copy_messages(d, argument(d, call->messages), call->count ? argument(d, call->count) : 1);
	if (call->socket) {
		copy_file(d, argument(d, 1));
		copy_file(d, AT_FDCWD); // a Unix socket's path may be relative
	}
	return 0;
}
