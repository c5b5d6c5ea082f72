/* The loops of _pure.py, which says what each does. It uses only the stable ABI, so one build serves Python 3.11 and later. */

#define Py_LIMITED_API 0x030B0000
#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* The linker would choose glibc 2.29's name for the same function, and a kit must run on 2.28. */
#if defined(__GLIBC__) && defined(__x86_64__)
__asm__(".symver pow,pow@GLIBC_2.2.5");
#elif defined(__GLIBC__) && defined(__aarch64__)
__asm__(".symver pow,pow@GLIBC_2.17");
#endif

enum { KNOWN = 1, LETTER = 2, DECIMAL = 4, DIGIT = 8, UNSPACED = 16, CHARACTERS = 0x110000 };

/* Filled as characters are met, by asking Python, so that both versions go by the same Unicode tables. */
static uint8_t classes[CHARACTERS];
static uint32_t crc_table[256];

static bool is_unspaced(Py_UCS4 c) {
    return (c >= 0x4e00 && c <= 0x9fff) || (c >= 0x3400 && c <= 0x4dbf) || (c >= 0xf900 && c <= 0xfaff) ||
           (c >= 0x20000 && c <= 0x3134f) || c == 0x3007 || (c >= 0x3041 && c <= 0x3096) ||
           (c >= 0x30a1 && c <= 0x30fa) || c == 0x30fc || (c >= 0xac00 && c <= 0xd7a3);
}

static int learn(Py_UCS4 c) {
    static const struct { const char *method; int bit; } tests[] = {
        {"isalnum", LETTER}, {"isdecimal", DECIMAL}, {"isdigit", DIGIT}};
    PyObject *character = PyUnicode_FromOrdinal((int)c);
    int found = character ? KNOWN | (is_unspaced(c) ? UNSPACED : 0) : 0;
    for (size_t i = 0; found && i < sizeof tests / sizeof *tests; i++) {
        PyObject *answer = PyObject_CallMethod(character, tests[i].method, NULL);
        found = answer ? found | (answer == Py_True ? tests[i].bit : 0) : 0;
        Py_XDECREF(answer);
    }
    Py_XDECREF(character);
    return classes[c] = (uint8_t)found;
}

/* 0 with an exception set. */
static inline int class_of(Py_UCS4 c) { return classes[c] ? classes[c] : learn(c); }

/* A copy that ends in a NUL, every character of which is in `classes`. Release it with PyMem_Free. */
static Py_UCS4 *characters_of(PyObject *text, Py_ssize_t *size) {
    if ((*size = PyUnicode_GetLength(text)) < 0) return NULL;
    Py_UCS4 *copy = PyUnicode_AsUCS4Copy(text);
    for (Py_ssize_t i = 0; copy && i <= *size; i++) {
        if (!class_of(copy[i])) {
            PyMem_Free(copy);
            return NULL;
        }
    }
    return copy;
}

typedef struct {
    Py_UCS4 *data;
    Py_ssize_t size, room;
} Buffer;

static bool reserve(Buffer *buffer, Py_ssize_t more) {
    if (buffer->size + more <= buffer->room) return true;
    Py_ssize_t room = 2 * (buffer->size + more);
    Py_UCS4 *data = PyMem_Realloc(buffer->data, (size_t)room * sizeof *data);
    if (!data) {
        PyErr_NoMemory();
        return false;
    }
    buffer->data = data;
    buffer->room = room;
    return true;
}

static PyObject *text_of(const Buffer *buffer) {
    int order = PY_BIG_ENDIAN ? 1 : -1;
    return PyUnicode_DecodeUTF32(buffer->size ? (const char *)buffer->data : "", 4 * buffer->size, NULL, &order);
}

static PyObject *find_words(PyObject *module, PyObject *text) {
    Py_ssize_t size;
    Py_UCS4 *in = characters_of(text, &size);
    PyObject *found = in ? PyList_New(0) : NULL;
    for (Py_ssize_t at = 0; found && at < size;) {
        Py_ssize_t start = at;
        while (classes[in[at]] & LETTER) at++;
        if (at == start) {
            at++;
            continue;
        }
        if (in[at] == '.' && classes[in[at - 1]] & classes[in[at + 1]] & DECIMAL) {
            for (at++; classes[in[at]] & DECIMAL;) at++;
        }
        PyObject *word = PyUnicode_Substring(text, start, at);
        if (!word || PyList_Append(found, word) < 0) Py_CLEAR(found);
        Py_XDECREF(word);
    }
    PyMem_Free(in);
    return found;
}

static bool add_stem(Buffer *out, PyObject *text, Py_ssize_t start, Py_ssize_t end, PyObject *stem) {
    PyObject *word = PyUnicode_Substring(text, start, end);
    PyObject *stemmed = word ? PyObject_CallFunctionObjArgs(stem, word, NULL) : NULL;
    Py_ssize_t size = stemmed ? PyUnicode_GetLength(stemmed) : -1;
    bool done = size >= 0 && reserve(out, size + 1) && PyUnicode_AsUCS4(stemmed, out->data + out->size, size, 0);
    if (done) {
        out->size += size;
        out->data[out->size++] = ' ';
    }
    Py_XDECREF(word);
    Py_XDECREF(stemmed);
    return done;
}

static PyObject *paired_stream(PyObject *module, PyObject *args) {
    PyObject *text, *stem, *result = NULL;
    Py_ssize_t size;
    if (!PyArg_ParseTuple(args, "UO", &text, &stem)) return NULL;
    Py_UCS4 *in = characters_of(text, &size);
    if (!in) return NULL;
    Buffer out = {0}, distinct = {0};
    uint8_t *met = PyMem_Calloc(0x31350 / 8, 1);
    bool fine = met || PyErr_NoMemory();
    for (Py_ssize_t at = 0; fine && at < size;) {
        Py_ssize_t start = at, end = at;
        if (classes[in[at]] & UNSPACED) {
            for (; in[at] == ' ' || classes[in[at]] & UNSPACED; at++) end = in[at] == ' ' ? end : at + 1;
            if (!(fine = reserve(&out, 3 * (end - start) + 1) && reserve(&distinct, end - start))) break;
            for (Py_ssize_t i = start; i < end; i++) {
                Py_UCS4 c = in[i];
                if (c == ' ') continue;
                out.data[out.size++] = c;
                if (end - start > 1) {
                    out.data[out.size++] = ' ';
                    out.data[out.size++] = c;
                }
                if (!(met[c / 8] & 1 << c % 8)) distinct.data[distinct.size++] = c;
                met[c / 8] |= (uint8_t)(1 << c % 8);
            }
            out.data[out.size++] = ' ';
        } else {
            while ((classes[in[at]] & (LETTER | UNSPACED)) == LETTER) at++;
            if (at == start) at++;
            else fine = add_stem(&out, text, start, at, stem);
        }
    }
    if (fine) {
        out.size -= out.size > 0;
        PyObject *stream = text_of(&out), *characters = stream ? text_of(&distinct) : NULL;
        if (characters) result = PyTuple_Pack(2, stream, characters);
        Py_XDECREF(stream);
        Py_XDECREF(characters);
    }
    PyMem_Free(in);
    PyMem_Free(met);
    PyMem_Free(out.data);
    PyMem_Free(distinct.data);
    return result;
}

static bool add_to(PyObject *totals, PyObject *key, PyObject *times) {
    PyObject *before = PyDict_GetItemWithError(totals, key);
    if (!before) return !PyErr_Occurred() && PyDict_SetItem(totals, key, times) == 0;
    PyObject *sum = PyNumber_Add(before, times);
    bool done = sum && PyDict_SetItem(totals, key, sum) == 0;
    Py_XDECREF(sum);
    return done;
}

/* The callbacks below are given a word, and could change `counts`. So each loop is over a list of its own. */
static bool listed(PyObject *counts, PyObject **words, PyObject **times) {
    *words = PyDict_Keys(counts);
    *times = *words ? PyDict_Values(counts) : NULL;
    if (!*times) Py_CLEAR(*words);
    return *times != NULL;
}

static PyObject *tally_parts(PyObject *module, PyObject *args) {
    PyObject *counts, *parts_of, *words, *times;
    if (!PyArg_ParseTuple(args, "O!O", &PyDict_Type, &counts, &parts_of) || !listed(counts, &words, &times)) return NULL;
    PyObject *totals = PyDict_New(), *proven = PyList_New(0), *result = NULL;
    bool fine = totals && proven;
    for (Py_ssize_t i = 0, count = PyList_Size(words); fine && i < count; i++) {
        PyObject *word = PyList_GetItem(words, i), *often = PyList_GetItem(times, i), *topics, *proofs;
        Py_ssize_t size = PyUnicode_GetLength(word);
        if (size <= 2) {
            bool is_ascii = size < 1 || (PyUnicode_ReadChar(word, 0) | PyUnicode_ReadChar(word, size - 1)) < 128;
            fine = size >= 0 && add_to(totals, word, often) && (is_ascii || PyList_Append(proven, word) == 0);
            continue;
        }
        PyObject *parts = PyObject_CallFunctionObjArgs(parts_of, word, NULL);
        fine = parts && PyArg_ParseTuple(parts, "O!O!", &PyTuple_Type, &topics, &PyTuple_Type, &proofs);
        for (Py_ssize_t j = 0; fine && j < PyTuple_Size(topics); j++) {
            fine = add_to(totals, PyTuple_GetItem(topics, j), often);
        }
        for (Py_ssize_t j = 0; fine && j < PyTuple_Size(proofs); j++) {
            fine = PyList_Append(proven, PyTuple_GetItem(proofs, j)) == 0;
        }
        Py_XDECREF(parts);
    }
    if (fine) result = PyTuple_Pack(2, totals, proven);
    Py_XDECREF(totals);
    Py_XDECREF(proven);
    Py_DECREF(words);
    Py_DECREF(times);
    return result;
}

/* -1 with an exception set. */
static int starts_with_digit(PyObject *word) {
    Py_UCS4 first = PyUnicode_ReadChar(word, 0);
    int found = first == (Py_UCS4)-1 ? 0 : class_of(first);
    return found ? (found & DIGIT) != 0 : -1;
}

typedef struct {
    long long score;
    PyObject *word;
} Scored;

static PyObject *top_words(PyObject *module, PyObject *args) {
    PyObject *counts, *weights, *word, *times;
    long long unknown;
    Py_ssize_t most, kept = 0, position = 0, number = 0;
    if (!PyArg_ParseTuple(args, "O!O!Ln", &PyDict_Type, &counts, &PyList_Type, &weights, &unknown, &most)) return NULL;
    most = most < 0 ? 0 : most < PyDict_Size(counts) ? most : PyDict_Size(counts);
    Scored *top = PyMem_Calloc((size_t)most + 1, sizeof *top);
    if (!top) return PyErr_NoMemory();
    while (!PyErr_Occurred() && PyDict_Next(counts, &position, &word, &times)) {
        PyObject *given = PyList_GetItem(weights, number++);
        Py_ssize_t size = given ? PyUnicode_GetLength(word) : 0;
        if (size < 2 || starts_with_digit(word)) continue;
        long long weight = given == Py_None ? unknown : PyLong_AsLongLong(given);
        if (!weight && given != Py_None) continue;
        Scored new = {(long long)((uint64_t)PyLong_AsLongLong(times) * (uint64_t)weight + (uint64_t)size), word};
        Py_ssize_t place = kept;
        for (; place; place--) {
            Scored above = top[place - 1];
            if (above.score > new.score || (above.score == new.score && PyUnicode_Compare(above.word, word) > 0)) break;
            top[place] = above;
        }
        top[place] = new;
        kept += kept < most;
    }
    PyObject *best = PyErr_Occurred() ? NULL : PyList_New(kept);
    for (Py_ssize_t i = 0; best && i < kept; i++) PyList_SetItem(best, i, Py_NewRef(top[i].word));
    PyMem_Free(top);
    return best;
}

typedef struct {
    uint32_t term, order;
    bool is_figure;
    double weight;
} Term;

static int heavier_first(const void *left, const void *right) {
    const Term *one = left, *other = right;
    if (one->weight != other->weight) return one->weight > other->weight ? -1 : 1;
    return one->order < other->order ? -1 : 1;
}

/* -1 with an exception set. */
static long long term_of(PyObject *word, PyObject *ascii_term, uint32_t mask) {
    Py_ssize_t size = PyUnicode_GetLength(word), length;
    if (size < 2) return size < 0 ? -1 : 0;
    const unsigned char *bytes = (const unsigned char *)PyUnicode_AsUTF8AndSize(word, &length);
    if (!bytes) return -1;
    if (length == size) {
        PyObject *term = PyObject_CallFunctionObjArgs(ascii_term, word, NULL);
        long long value = term ? PyLong_AsLongLong(term) : -1;
        Py_XDECREF(term);
        return PyErr_Occurred() ? -1 : value & mask;
    }
    uint32_t crc = UINT32_MAX;
    for (Py_ssize_t i = 0; i < length; i++) crc = crc_table[(crc ^ bytes[i]) & 255] ^ crc >> 8;
    return ~crc & mask;
}

static PyObject *weigh_terms(PyObject *module, PyObject *args) {
    PyObject *counts, *ascii_term, *names, *words, *times, *packed = NULL;
    int bits;
    Py_ssize_t most, count = 0;
    double damping, name_weight, figure_weight, scale;
    if (!PyArg_ParseTuple(args, "O!OO!(indddd)", &PyDict_Type, &counts, &ascii_term, &PySet_Type, &names, &bits, &most,
                          &damping, &name_weight, &figure_weight, &scale)) return NULL;
    if (bits < 1 || bits > 31 || most < 0) return PyErr_Format(PyExc_ValueError, "bad weighing");
    if (!listed(counts, &words, &times)) return NULL;
    size_t size = (size_t)PyList_Size(words), slots = 16;
    while (slots < 2 * size) slots *= 2;
    Term *terms = PyMem_Calloc(size + 1, sizeof *terms);
    uint32_t *places = PyMem_Calloc(slots, sizeof *places);
    bool fine = (terms && places) || PyErr_NoMemory();
    for (Py_ssize_t i = 0; fine && i < (Py_ssize_t)size; i++) {
        PyObject *word = PyList_GetItem(words, i);
        long long term = term_of(word, ascii_term, (1u << bits) - 1);
        if (term > 0) {
            size_t slot = (size_t)term & (slots - 1);
            while (places[slot] && terms[places[slot] - 1].term != term) slot = (slot + 1) & (slots - 1);
            if (!places[slot]) {
                terms[count] = (Term){(uint32_t)term, (uint32_t)count, false, 0};
                places[slot] = (uint32_t)++count;
            }
            terms[places[slot] - 1].weight += PyLong_AsDouble(PyList_GetItem(times, i));
            terms[places[slot] - 1].is_figure |= starts_with_digit(word) > 0;
        }
        fine = !PyErr_Occurred();
    }
    for (Py_ssize_t i = 0; fine && i < count; i++) {
        int is_name = 0;
        if (PySet_Size(names)) {
            PyObject *term = PyLong_FromUnsignedLong(terms[i].term);
            fine = (is_name = term ? PySet_Contains(names, term) : -1) >= 0;
            Py_XDECREF(term);
        }
        terms[i].weight = pow(terms[i].weight, damping) * (terms[i].is_figure ? figure_weight : is_name ? name_weight : 1);
    }
    if (fine) {
        qsort(terms, (size_t)count, sizeof *terms, heavier_first);
        count = count < most ? count : most;
        packed = PyBytes_FromStringAndSize(NULL, 4 * count);
    }
    for (Py_ssize_t i = 0; packed && i < count; i++) {
        double weight = fmax(0, fmin(nearbyint(terms[i].weight * scale), UINT32_MAX >> bits));
        uint32_t code = terms[i].term | (uint32_t)weight << bits;
        for (int byte = 0; byte < 4; byte++) PyBytes_AsString(packed)[4 * i + byte] = (char)(code >> 8 * byte);
    }
    PyMem_Free(terms);
    PyMem_Free(places);
    Py_DECREF(words);
    Py_DECREF(times);
    return packed;
}

static PyMethodDef methods[] = {
    {"find_words", find_words, METH_O, NULL},
    {"paired_stream", paired_stream, METH_VARARGS, NULL},
    {"tally_parts", tally_parts, METH_VARARGS, NULL},
    {"top_words", top_words, METH_VARARGS, NULL},
    {"weigh_terms", weigh_terms, METH_VARARGS, NULL},
    {NULL, NULL, 0, NULL},
};

static struct PyModuleDef definition = {
    .m_base = PyModuleDef_HEAD_INIT, .m_name = "_compiled", .m_size = -1, .m_methods = methods,
};

PyMODINIT_FUNC PyInit__compiled(void) {
    for (uint32_t i = 0; i < 256; i++) {
        uint32_t crc = i;
        for (int bit = 0; bit < 8; bit++) crc = crc & 1 ? 0xedb88320 ^ crc >> 1 : crc >> 1;
        crc_table[i] = crc;
    }
    return PyModule_Create(&definition);
}
