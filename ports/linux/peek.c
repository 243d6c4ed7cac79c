/* Reading memory that another thread may unmap. The kernel copies it, and so takes the fault. These
 * are raw system calls, as libc's are cancellation points, and sanitizers check their arguments. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include "process.h"
#include <errno.h>
#include <fcntl.h>
#include <lull/port.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

/* By this thread's id, as the first thread may have ended. */
static long peek_directly(void *to, uintptr_t from, size_t size)
{
    struct iovec local = {to, size};
    struct iovec remote = {(void *)from, size};
    return syscall(SYS_process_vm_readv, syscall(SYS_gettid), &local, 1L, &remote, 1L, 0L);
}

/* The pipe is not kept, since a program may close descriptors that it does not know, or fork. */
static long peek_through_pipe(void *to, uintptr_t from, size_t size)
{
    int ends[2];
    if (syscall(SYS_pipe2, ends, (long)(O_CLOEXEC | O_NONBLOCK)))
        return -1;
    long copied = syscall(SYS_write, (long)ends[1], from, size);
    if (copied > 0)
        copied = syscall(SYS_read, (long)ends[0], to, (size_t)copied);
    syscall(SYS_close, (long)ends[0]);
    syscall(SYS_close, (long)ends[1]);
    return copied;
}

bool lull_host_peek(void *to, uintptr_t from, size_t size)
{
    int saved = errno;
    long copied = peek_directly(to, from, size);
    if (copied < 0 && errno != EFAULT) /* a sandbox or an emulator refuses the call */
        copied = peek_through_pipe(to, from, size);
    if (copied < 0 && errno != EFAULT)
        lull_port_panic("a late library's data needs process_vm_readv or a pipe, and both fail");
    errno = saved;
    return (size_t)copied == size;
}
