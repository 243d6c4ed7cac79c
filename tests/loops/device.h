/* The words through which the corpus talks to the judge, which emulates the CPU that it runs on. */
#ifndef TESTS_LOOPS_DEVICE_H
#define TESTS_LOOPS_DEVICE_H

enum {
    DEVICE = 0x10000000,
    DEVICE_BEGIN = 0,  /* write the number of the loop that starts */
    DEVICE_ARRAY = 4,  /* write a size, then read the address of a new array of zeros */
    DEVICE_CALL = 8,   /* write: this is a call in which a collection may run */
    DEVICE_FINISH = 12 /* write: every loop has run */
};

#endif
