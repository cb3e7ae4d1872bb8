/* mlir-tjit: a template JIT compiler for MLIR. */
#ifndef TJIT_H
#define TJIT_H

typedef enum tjit_status {
    TJIT_OK = 0,
    TJIT_ERR_INPUT,       /* the program is not valid MLIR */
    TJIT_ERR_UNSUPPORTED, /* valid, but it cannot be compiled */
    TJIT_ERR_SYMBOL,      /* a name does not resolve */
    TJIT_ERR_GENERATOR,   /* a template is missing and the generator did not supply it */
    TJIT_ERR_STORE,       /* a template file is damaged or cannot be used */
    TJIT_ERR_RANGE,       /* a limit was passed */
    TJIT_ERR_MEMORY,
    TJIT_ERR_SYSTEM,   /* the operating system refused a request */
    TJIT_ERR_ARGUMENT, /* the caller broke a rule of this header */
    TJIT_ERR_INTERNAL  /* a bug in this library */
} tjit_status;

#endif
