/* How the model hears that objects have moved. */
#ifndef TESTS_MODEL_MOVES_H
#define TESTS_MODEL_MOVES_H

/* Where the collection under way has copied an object to, or NULL. */
char *copy_made_of(const void *object);

/* Called before the collector updates any pointer, and after it has updated all. */
void follow_moves(void);
void accept_changes_to_garbage(void);

#endif
