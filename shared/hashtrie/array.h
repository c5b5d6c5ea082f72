/* A growing array of bytes. */

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#ifdef __linux__
#include <sys/mman.h>
#endif

#define MAX_ARRAY_BYTES (SIZE_MAX > UINT32_MAX ? UINT64_C(1) << 32 : UINT64_C(1) << 30)

typedef struct {
    uint8_t *bytes;
    size_t used, capacity;
    bool mapped;
} Array;

#if defined(MADV_HUGEPAGE) && defined(MREMAP_FIXED)
#define HUGE_PAGE ((size_t)1 << 21)

/* Random reads of a large array miss the TLB, and filling it costs a fault a page. Huge pages help both, but the
 * kernel gives them only to whole, aligned stretches, which realloc does not keep. */
static bool move_to_huge_pages(Array *array, size_t capacity) {
    capacity = (capacity + HUGE_PAGE - 1) & ~(HUGE_PAGE - 1);
    uint8_t *area = mmap(NULL, capacity + HUGE_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (area == MAP_FAILED) return false;
    size_t before = -(uintptr_t)area % HUGE_PAGE;
    uint8_t *bytes = area + before;
    if (before) munmap(area, before);
    munmap(bytes + capacity, HUGE_PAGE - before);
    madvise(bytes, capacity, MADV_HUGEPAGE);
    if (!array->mapped) {
        if (array->used) memcpy(bytes, array->bytes, array->used);
        free(array->bytes);
    } else if (mremap(array->bytes, array->capacity, capacity, MREMAP_MAYMOVE | MREMAP_FIXED, bytes) == MAP_FAILED) {
        munmap(bytes, capacity);
        return false;
    }
    *array = (Array){bytes, array->used, capacity, true};
    return true;
}
#endif

static void release(Array *array) {
#ifdef HUGE_PAGE
    if (array->mapped) {
        munmap(array->bytes, array->capacity);
        return;
    }
#endif
    free(array->bytes);
}

static bool reserve(Array *array, size_t more) {
    if (more <= array->capacity - array->used) return true;
    if (more > MAX_ARRAY_BYTES - array->used) return false;
    /* Growing by a sixteenth wastes little, and still costs constant time a key. */
    uint64_t wanted = (uint64_t)array->used + more + array->used / 16;
    size_t capacity = (size_t)(wanted < MAX_ARRAY_BYTES ? wanted : MAX_ARRAY_BYTES);
#ifdef HUGE_PAGE
    if (capacity >= HUGE_PAGE) return move_to_huge_pages(array, capacity);
#endif
    uint8_t *bytes = realloc(array->bytes, capacity);
    if (!bytes) return false;
    array->bytes = bytes;
    array->capacity = capacity;
    return true;
}

static bool append_zeros(Array *array, size_t size) {
    if (!reserve(array, size)) return false;
    memset(array->bytes + array->used, 0, size);
    array->used += size;
    return true;
}
