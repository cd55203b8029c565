/* Preloaded into the program by test_faults.py, to make one of its calls go wrong.
 *   FAULT        memory: an allocation fails;  disk: a write to a file fails, and all later ones;
 *                kill: SIGKILL strikes within a write, or before a file is renamed or removed
 *   FAULT_AT     which call, from 1
 *   FAULT_COUNT  a file that counts the calls of this process and its children, in a long */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* NOLINTBEGIN(*-reserved-identifier,cert-dcl*,readability-*): these are the C library's names */
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *block, size_t size);
void *__libc_memalign(size_t alignment, size_t size);

enum { MEMORY = 'm', DISK = 'd', KILL = 'k' };

static char fault;
static long chosen;
static atomic_long *count;
static pid_t leader;

__attribute__((constructor)) static void arm(void)
{
    const char *kind = getenv("FAULT"), *at = getenv("FAULT_AT"), *path = getenv("FAULT_COUNT");
    if (!kind || !at || !path)
        abort();
    count = mmap(NULL, sizeof *count, PROT_READ | PROT_WRITE, MAP_SHARED,
                 open(path, O_RDWR | O_CLOEXEC), 0);
    chosen = strtol(at, NULL, 10);
    leader = getpid();
    fault = kind[0];
}

static bool strikes(char kind)
{
    if (fault != kind)
        return false;
    long call = atomic_fetch_add(count, 1) + 1;
    errno = kind == MEMORY && call == chosen ? ENOMEM : errno;
    return call == chosen || (kind == DISK && call > chosen);
}

/* The test gives the program a process group of its own, so this takes its workers and no more. */
static void die(void)
{
    kill(-leader, SIGKILL);
    abort();
}

void *malloc(size_t size)
{
    return strikes(MEMORY) ? NULL : __libc_malloc(size);
}

void *calloc(size_t items, size_t size)
{
    return strikes(MEMORY) ? NULL : __libc_calloc(items, size);
}

void *realloc(void *block, size_t size)
{
    return strikes(MEMORY) ? NULL : __libc_realloc(block, size);
}

void *aligned_alloc(size_t alignment, size_t size)
{
    return strikes(MEMORY) ? NULL : __libc_memalign(alignment, size);
}

ssize_t write(int descriptor, const void *bytes, size_t size)
{
    struct stat facts;
    bool is_file = fstat(descriptor, &facts) == 0 && S_ISREG(facts.st_mode);
    if (is_file && strikes(KILL)) {
        syscall(SYS_write, descriptor, bytes, size / 2);
        die();
    }
    if (is_file && strikes(DISK)) {
        errno = ENOSPC;
        return -1;
    }
    return syscall(SYS_write, descriptor, bytes, size);
}

int rename(const char *from, const char *to)
{
    if (strikes(KILL))
        die();
    return (int)syscall(SYS_rename, from, to);
}

int unlink(const char *path)
{
    if (strikes(KILL))
        die();
    return (int)syscall(SYS_unlink, path);
}
/* NOLINTEND(*-reserved-identifier,cert-dcl*,readability-*) */
