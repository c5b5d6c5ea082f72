/* Python's view of trie.h. It uses only the stable ABI, so one build serves Python 3.11 and later. */

#define Py_LIMITED_API 0x030B0000
#define PY_SSIZE_T_CLEAN
#include <Python.h>

#if PY_BIG_ENDIAN
#error "Snapshots are little-endian. This machine uses the pure-Python core."
#endif

#include "trie.h"

enum { BATCH = 32, CHUNK_BYTES = 1 << 18 };

typedef struct {
    PyObject_HEAD
    Trie trie;
} Core;

#define TRIE(object) (&((Core *)(object))->trie)

/* Point `key` at the object's bytes. The caller releases `*copy`, which is needed only for lone surrogates. */
static inline bool read_key(const Trie *trie, PyObject *object, Key *key, PyObject **copy) {
    char *bytes;
    Py_ssize_t size;
    uint32_t form = 0;
    *copy = NULL;
    if (PyBytes_CheckExact(object) || (!PyUnicode_CheckExact(object) && PyBytes_Check(object))) {
        PyBytes_AsStringAndSize(object, &bytes, &size);
    } else if (PyUnicode_CheckExact(object) || PyUnicode_Check(object)) {
        form = IS_TEXT;
        bytes = (char *)PyUnicode_AsUTF8AndSize(object, &size);
        if (!bytes) {
            PyErr_Clear();
            *copy = PyUnicode_AsEncodedString(object, "utf-8", "surrogatepass");
            if (!*copy) return false;
            PyBytes_AsStringAndSize(*copy, &bytes, &size);
        }
    } else {
        PyErr_SetString(PyExc_TypeError, "a key must be bytes or text");
        return false;
    }
    if ((size_t)size > MAX_KEY_BYTES) {
        Py_CLEAR(*copy);
        PyErr_SetString(PyExc_ValueError, "the key is too long");
        return false;
    }
    key->bytes = (const uint8_t *)bytes;
    key->form = form | (uint32_t)size << SIZE_SHIFT;
    key->hash = hash_of(trie, key->bytes, (size_t)size);
    return true;
}

static inline bool look_up(PyObject *self, PyObject *object, Entry **entry) {
    Key key;
    PyObject *copy;
    if (!read_key(TRIE(self), object, &key, &copy)) return false;
    *entry = trie_find(TRIE(self), &key);
    Py_XDECREF(copy);
    return true;
}

static PyObject *value_or(const Entry *entry, PyObject *otherwise) {
    if (!entry) {
        Py_INCREF(otherwise);
        return otherwise;
    }
    int64_t value;
    memcpy(&value, entry->value, 8);
    return PyLong_FromLongLong(value);
}

static PyObject *core_new(PyTypeObject *type, PyObject *args, PyObject *keywords) {
    PyObject *self = PyType_GenericAlloc(type, 0);
    if (!self) return NULL;
    TRIE(self)->root_grows = true;
    if (trie_clear(TRIE(self))) return self;
    Py_DECREF(self);
    return PyErr_NoMemory();
}

static void core_dealloc(PyObject *self) {
    PyTypeObject *type = Py_TYPE(self);
    trie_free(TRIE(self));
    ((freefunc)PyType_GetSlot(type, Py_tp_free))(self);
    Py_DECREF(type);
}

static bool check_shape(int hash_number, int root_bits) {
    if (hash_number >= 0 && hash_number < HASH_COUNT && root_bits >= MIN_ROOT_BITS && root_bits <= MAX_ROOT_BITS)
        return true;
    PyErr_SetString(PyExc_ValueError, "no such hash or root size");
    return false;
}

static void replace(PyObject *self, Trie *trie) {
    trie->changes = TRIE(self)->changes + 1;
    trie_free(TRIE(self));
    *TRIE(self) = *trie;
}

static int core_init(PyObject *self, PyObject *args, PyObject *keywords) {
    Trie trie = {0};
    int root_grows;
    if (!PyArg_ParseTuple(args, "iip", &trie.hash_number, &trie.root_bits, &root_grows)) return -1;
    if (!check_shape(trie.hash_number, trie.root_bits)) return -1;
    trie.root_grows = root_grows;
    if (!trie_clear(&trie)) {
        PyErr_NoMemory();
        return -1;
    }
    replace(self, &trie);
    return 0;
}

static Py_ssize_t core_length(PyObject *self) { return (Py_ssize_t)TRIE(self)->count; }

static int core_contains(PyObject *self, PyObject *key) {
    Entry *entry;
    return look_up(self, key, &entry) ? entry != NULL : -1;
}

static PyObject *core_subscript(PyObject *self, PyObject *key) {
    Entry *entry;
    if (!look_up(self, key, &entry)) return NULL;
    if (entry) return value_or(entry, NULL);
    PyErr_SetObject(PyExc_KeyError, key);
    return NULL;
}

static int core_assign(PyObject *self, PyObject *object, PyObject *number) {
    /* The value comes first: converting it can run Python code, which could change the trie's hash. */
    long long value = number ? PyLong_AsLongLong(number) : 0;
    if (value == -1 && PyErr_Occurred()) return -1;
    Key key;
    PyObject *copy;
    if (!read_key(TRIE(self), object, &key, &copy)) return -1;
    bool done = number ? trie_store(TRIE(self), &key, value) : trie_remove(TRIE(self), &key);
    Py_XDECREF(copy);
    if (done) return 0;
    if (number) PyErr_NoMemory();
    else PyErr_SetObject(PyExc_KeyError, object);
    return -1;
}

static PyObject *core_frequency(PyObject *self, PyObject *key) {
    Entry *entry;
    return look_up(self, key, &entry) ? PyLong_FromUnsignedLong(entry ? entry->frequency : 0) : NULL;
}

/* A look-up mostly waits for memory. Asking for a batch of slots, then of entries, overlaps the waits. */
static bool get_batch(Trie *trie, PyObject *list, Py_ssize_t start, int size) {
    Key keys[BATCH];
    PyObject *copies[BATCH];
    int read = 0;
    for (; read < size && read_key(trie, PyList_GetItem(list, start + read), &keys[read], &copies[read]); read++) {
        PREFETCH(trie->marks.bytes + root_index(trie, keys[read].hash));
        PREFETCH(root_slot(trie, keys[read].hash));
    }
    for (int i = 0; i < read; i++) {
        if (!is_marked(trie, keys[i].hash)) continue;
        uintptr_t entry = (uintptr_t)trie->entries.bytes + (uintptr_t)*root_slot(trie, keys[i].hash) * 2;
        PREFETCH((const void *)entry);
        PREFETCH((const void *)(entry + sizeof(Entry) + 8));
    }
    bool sound = read == size;
    for (int i = 0; i < read; i++) {
        PyObject *value = sound ? value_or(trie_find(trie, &keys[i]), Py_None) : NULL;
        sound = value && PyList_SetItem(list, start + i, value) == 0;
        Py_XDECREF(copies[i]);
    }
    return sound;
}

static PyObject *core_get_many(PyObject *self, PyObject *keys) {
    /* Each key in this private list is replaced by its value. */
    PyObject *list = PySequence_List(keys);
    if (!list) return NULL;
    Py_ssize_t size = PyList_Size(list);
    for (Py_ssize_t start = 0; start < size; start += BATCH) {
        if (!get_batch(TRIE(self), list, start, size - start < BATCH ? (int)(size - start) : BATCH)) {
            Py_DECREF(list);
            return NULL;
        }
    }
    return list;
}

static PyObject *core_clear(PyObject *self, PyObject *unused) {
    return trie_clear(TRIE(self)) ? Py_BuildValue("") : PyErr_NoMemory();
}

static PyObject *core_changes(PyObject *self, PyObject *unused) {
    return PyLong_FromUnsignedLongLong(TRIE(self)->changes);
}

static PyObject *core_allocated(PyObject *self, PyObject *unused) {
    const Trie *trie = TRIE(self);
    return PyLong_FromSize_t(trie->slots.capacity + trie->entries.capacity + trie->marks.capacity);
}

static PyObject *core_next(PyObject *self, PyObject *position) {
    size_t offset = PyLong_AsSize_t(position);
    if (PyErr_Occurred()) return NULL;
    Entry *entry = offset < MAX_ARRAY_BYTES ? trie_next(TRIE(self), &offset) : NULL;
    if (!entry) return Py_BuildValue("");
    int is_text = entry->form & IS_TEXT;
    PyObject *bytes = PyBytes_FromStringAndSize((const char *)entry_key(entry), entry->form >> SIZE_SHIFT);
    return bytes ? Py_BuildValue("Nin", bytes, is_text, (Py_ssize_t)offset) : NULL;
}

static PyObject *core_layout(PyObject *self, PyObject *unused) {
    const Trie *trie = TRIE(self);
    return Py_BuildValue("iiinnnn", trie->hash_number, trie->root_bits, (int)trie->root_grows, (Py_ssize_t)trie->count,
                         (Py_ssize_t)trie->dead_bytes, (Py_ssize_t)trie->slots.used, (Py_ssize_t)trie->entries.used);
}

static PyObject *core_chunk(PyObject *self, PyObject *position) {
    size_t offset = PyLong_AsSize_t(position);
    if (PyErr_Occurred()) return NULL;
    const Array *array = &TRIE(self)->slots;
    if (offset >= array->used) {
        offset -= array->used;
        array = &TRIE(self)->entries;
    }
    if (offset > array->used) offset = array->used;
    size_t size = array->used - offset < CHUNK_BYTES ? array->used - offset : CHUNK_BYTES;
    return PyBytes_FromStringAndSize((const char *)array->bytes + offset, (Py_ssize_t)size);
}

static bool fill(Array *array, size_t size, PyObject *read) {
    /* The spare room is not touched until it is used, and saves moving the array when the first keys come. */
    if (!reserve(array, size + size / 16) && !reserve(array, size)) {
        PyErr_NoMemory();
        return false;
    }
    while (array->used < size) {
        Py_ssize_t wanted = (Py_ssize_t)(size - array->used < CHUNK_BYTES ? size - array->used : CHUNK_BYTES);
        PyObject *chunk = PyObject_CallFunction(read, "n", wanted);
        if (!chunk) return false;
        bool whole = PyBytes_Check(chunk) && PyBytes_Size(chunk) == wanted;
        if (whole) memcpy(array->bytes + array->used, PyBytes_AsString(chunk), (size_t)wanted);
        Py_DECREF(chunk);
        if (!whole) {
            PyErr_SetString(PyExc_ValueError, "the data ends early");
            return false;
        }
        array->used += (size_t)wanted;
    }
    return true;
}

static PyObject *core_restore(PyObject *self, PyObject *args) {
    Trie trie = {.first_live = FIRST_ENTRY};
    int root_grows;
    Py_ssize_t count, dead_bytes, slot_bytes, entry_bytes;
    PyObject *read;
    if (!PyArg_ParseTuple(args, "(iipnnnn)O", &trie.hash_number, &trie.root_bits, &root_grows, &count, &dead_bytes,
                          &slot_bytes, &entry_bytes, &read) ||
        !check_shape(trie.hash_number, trie.root_bits))
        return NULL;
    if (slot_bytes < (Py_ssize_t)4 << trie.root_bits || entry_bytes < FIRST_ENTRY || (slot_bytes | entry_bytes) % 4 ||
        count < 0 || count > entry_bytes || dead_bytes < 0 || dead_bytes > entry_bytes) {
        PyErr_SetString(PyExc_ValueError, "the sizes do not fit together");
        return NULL;
    }
    trie.root_grows = root_grows;
    trie.count = (size_t)count;
    trie.dead_bytes = (size_t)dead_bytes;
    if (!fill(&trie.slots, (size_t)slot_bytes, read) || !fill(&trie.entries, (size_t)entry_bytes, read)) {
        trie_free(&trie);
        return NULL;
    }
    if (!trie_mark_all(&trie)) {
        trie_free(&trie);
        return PyErr_NoMemory();
    }
    replace(self, &trie);
    return Py_BuildValue("");
}

static PyObject *module_hash_bytes(PyObject *module, PyObject *args) {
    int number;
    const char *bytes;
    Py_ssize_t size;
    if (!PyArg_ParseTuple(args, "iy#", &number, &bytes, &size) || !check_shape(number, MIN_ROOT_BITS)) return NULL;
    return PyLong_FromUnsignedLong(HASHES[number]((const uint8_t *)bytes, (size_t)size));
}

static PyMethodDef core_methods[] = {
    {"get_many", core_get_many, METH_O, "The value of each key, or None where it is absent."},
    {"frequency", core_frequency, METH_O, "How many times the key was assigned since it was last absent."},
    {"clear", core_clear, METH_NOARGS, "Remove every key."},
    {"_changes", core_changes, METH_NOARGS, NULL},
    {"_allocated", core_allocated, METH_NOARGS, NULL},
    {"_next", core_next, METH_O, NULL},
    {"_layout", core_layout, METH_NOARGS, NULL},
    {"_chunk", core_chunk, METH_O, NULL},
    {"_restore", core_restore, METH_VARARGS, NULL},
    {NULL, NULL, 0, NULL},
};

static PyType_Slot core_slots[] = {
    {Py_tp_new, core_new},
    {Py_tp_init, core_init},
    {Py_tp_dealloc, core_dealloc},
    {Py_tp_methods, core_methods},
    {Py_mp_length, core_length},
    {Py_mp_subscript, core_subscript},
    {Py_mp_ass_subscript, core_assign},
    {Py_sq_contains, core_contains},
    {0, NULL},
};

static PyType_Spec core_spec = {
    "shared.hashtrie._compiled.Core", sizeof(Core), 0, Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE, core_slots,
};

static PyMethodDef module_methods[] = {
    {"hash_bytes", module_hash_bytes, METH_VARARGS, "hash_bytes(number, key): what that hash function gives."},
    {NULL, NULL, 0, NULL},
};

static struct PyModuleDef module_definition = {
    .m_base = PyModuleDef_HEAD_INIT, .m_name = "_compiled", .m_size = -1, .m_methods = module_methods,
};

PyMODINIT_FUNC PyInit__compiled(void) {
    fill_crc_table();
    PyObject *module = PyModule_Create(&module_definition);
    PyObject *type = module ? PyType_FromSpec(&core_spec) : NULL;
    if (!type || PyModule_AddObjectRef(module, "Core", type) < 0) Py_CLEAR(module);
    Py_XDECREF(type);
    return module;
}
