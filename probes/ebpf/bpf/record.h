// What is written to the ring. A record is a head and then items, each of which
// is a copy of something that a call points at.
#pragma once

#include "kernel.h"

enum record_kind {
	RECORD_PART,     // items that belong to the thread's next record
	RECORD_RETURNED, // a call that ran
	RECORD_SKIPPED,  // a call that a seccomp filter answered
	RECORD_FOREIGN,  // a call through another ABI
	RECORD_EXECUTED, // an exec that succeeded; its entry came as a part
	RECORD_FORKED,
	RECORD_EXITED,
};

struct head {
	enum record_kind kind;
	__u32 thread; // only to tell threads apart
	__u32 pid, ppid, inner;
	__u32 nr;
	__s64 result;
	__u64 args[6];
};

enum item_kind {
	ITEM_MEMORY,    // the caller's, from the address in key
	ITEM_PATH,      // of the descriptor in key: names that end in NUL, last first
	ITEM_PSEUDO,    // in place of that for a file in no folder: a struct pseudo, and a name
	ITEM_FILENAME,  // what an exec was asked to run; key is 1 for a script
	ITEM_ARGUMENTS, // the next piece of the new program's arguments
};

// The descriptor that stands for the program which an exec has started.
enum descriptor { DESCRIPTOR_PROGRAM = -1 };

struct item {
	__u64 key;
	enum item_kind kind;
	__u32 size; // of the data that follows
};

struct pseudo {
	__u64 magic, inode;
};

// Keeps the types above in the object's BTF, from which the Go ones are made.
const struct exported {
	struct head head;
	struct item item;
	struct pseudo pseudo;
	enum descriptor descriptor;
} *exported __attribute__((unused));

// A draft is sent as a part once it holds PART_SIZE, so there is always room
// for one more item.
#define PART_SIZE 8192
#define DRAFT_SIZE (2 * PART_SIZE)

// A draft is a record being written.
struct draft {
	// The state of loops lives here, where the verifier does not follow it
	// from one turn to the next.
	struct {
		struct dentry *dentry, *root;
		struct vfsmount *mnt, *root_mnt;
		__u32 size;
		bool done;
	} walk;
	struct {
		__u64 next, text;
		__s64 room;
	} list;

	__u64 used;
	struct head head;
	__u8 items[DRAFT_SIZE];
};

struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
	__uint(max_entries, 16 << 20);
} ring SEC(".maps");

// The records that did not fit in the ring, and tasks that could not be followed.
__u64 dropped;

static __always_inline void count_drop(void)
{
	__sync_fetch_and_add(&dropped, 1);
}

// The reader comes by the clock, so no traced call pays for waking it.
static __always_inline void send(void *record, __u64 size)
{
	if (bpf_ringbuf_output(&ring, record, size, BPF_RB_NO_WAKEUP))
		count_drop();
}

static __always_inline void send_draft(struct draft *d, enum record_kind kind)
{
	d->head.kind = kind;
	send(&d->head, sizeof(d->head) + (d->used & (DRAFT_SIZE - 1)));
	d->used = 0;
}

// next_item is where the next item goes. The mask only informs the verifier.
static __always_inline struct item *next_item(struct draft *d)
{
	return (struct item *)&d->items[d->used & (PART_SIZE - 1)];
}

static __always_inline char *next_data(struct draft *d)
{
	return (char *)(next_item(d) + 1);
}

// keep makes an item of what has been written at next_data.
static __always_inline void keep(struct draft *d, enum item_kind kind, __u64 key, __u32 size)
{
	*next_item(d) = (struct item){key, kind, size};
	d->used += sizeof(struct item) + size;
	if (d->used >= PART_SIZE)
		send_draft(d, RECORD_PART);
}
