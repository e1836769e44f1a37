// The little that the probe needs to know of the kernel. Each structure lists
// only the fields that are read; the loader finds their offsets in the BTF of
// the running kernel.
#pragma once

typedef unsigned char __u8;
typedef unsigned short __u16, __be16;
typedef unsigned int __u32, __be32, __wsum;
typedef unsigned long long __u64;
typedef int __s32;
typedef long long __s64;
typedef _Bool bool;

#include <bpf/bpf_helpers.h>
#include <bpf/bpf_core_read.h>
#include <bpf/bpf_tracing.h>

enum { false, true };

enum {
	BPF_MAP_TYPE_ARRAY = 2,
	BPF_MAP_TYPE_PERCPU_ARRAY = 6,
	BPF_MAP_TYPE_RINGBUF = 27,
	BPF_MAP_TYPE_TASK_STORAGE = 29,

	BPF_F_NO_PREALLOC = 1,
	BPF_LOCAL_STORAGE_GET_F_CREATE = 1,
	BPF_RB_NO_WAKEUP = 1,
};

// What a callback tells bpf_loop.
enum { CONTINUE, BREAK };

#define AT_FDCWD (-100)
#define NAME_MAX 255
#define PATH_MAX 4096
#define UIO_MAXIOV 1024
#define SIZEOF_MMSGHDR 64
#define SIZEOF_SOCKADDR_STORAGE 128

// The start of a struct msghdr.
struct message {
	__u64 name;
	__u32 name_len;
};

#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)

struct qstr {
	__u32 len;
	const unsigned char *name;
};

struct super_block {
	unsigned long s_magic;
};

struct inode {
	unsigned long i_ino;
};

struct dentry {
	struct dentry *d_parent;
	struct qstr d_name;
	struct inode *d_inode;
	struct super_block *d_sb;
};

struct vfsmount {
	struct dentry *mnt_root;
};

struct mount {
	struct mount *mnt_parent;
	struct dentry *mnt_mountpoint;
	struct vfsmount mnt;
};

struct path {
	struct vfsmount *mnt;
	struct dentry *dentry;
};

struct file {
	struct path f_path;
};

struct fdtable {
	unsigned int max_fds;
	struct file **fd;
};

struct files_struct {
	struct fdtable *fdt;
};

struct fs_struct {
	struct path root, pwd;
};

struct mm_struct {
	unsigned long arg_start, arg_end;
};

struct linux_binprm {
	struct file *file;
	const char *filename, *interp;
};

struct upid {
	int nr;
};

struct pid {
	unsigned int level;
	struct upid numbers[1];
};

typedef struct {
	int counter;
} atomic_t;

struct signal_struct {
	atomic_t live;
};

struct thread_info {
	unsigned long flags;
	__u32 status;
};

struct task_struct {
	struct thread_info thread_info;
	int pid, tgid;
	struct task_struct *group_leader;
	struct pid *thread_pid;
	struct signal_struct *signal;
	struct mm_struct *mm;
	struct fs_struct *fs;
	struct files_struct *files;
};

struct pt_regs {
#if defined(__TARGET_ARCH_x86)
	unsigned long di, si, dx, r10, r8, r9, orig_ax;
#else
	__u64 regs[31], orig_x0;
	__s32 syscallno;
#endif
};

#pragma clang attribute pop

// FIELD reads through a pointer whose type the verifier does not know. From Linux
// 6.2 it can be told, and the read is then a plain load in place of a call.
extern void *bpf_rdonly_cast(const void *pointer, __u32 type_id) __ksym __weak;
#define TYPED(p) ((typeof(p))bpf_rdonly_cast(p, bpf_core_type_id_kernel(typeof(*(p)))))
#define FIELD(p, field) (bpf_rdonly_cast ? TYPED(p)->field : BPF_CORE_READ(p, field))

// A call's number and arguments are still in the saved registers at its exit.
#if defined(__TARGET_ARCH_x86)

#define TS_COMPAT 2
#define CALL_NUMBER(r) ((r)->orig_ax)
#define CALL_ARGUMENTS(r) {(r)->di, (r)->si, (r)->dx, (r)->r10, (r)->r8, (r)->r9}
#define IN_32_BIT_CALL(task) ((task)->thread_info.status & TS_COMPAT)

#else

#define TIF_32BIT (1 << 22)
#define CALL_NUMBER(r) ((r)->syscallno)
#define CALL_ARGUMENTS(r) {(r)->orig_x0, (r)->regs[1], (r)->regs[2], (r)->regs[3], (r)->regs[4], (r)->regs[5]}
#define IN_32_BIT_CALL(task) ((task)->thread_info.flags & TIF_32BIT)

#endif

// The number that sigreturn leaves in the place of its own.
#define NO_CALL ((__u32)-1)
