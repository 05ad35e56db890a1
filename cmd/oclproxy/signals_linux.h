/* What os/signal cannot do: tell who sent a signal, tell which were ignored at the start, and die of any of them. */
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    int32_t Signal, Sender;
} caught_signal;

bool was_ignored(int number);

/* Writes a caught_signal to the descriptor for each signal that the program would otherwise miss. */
void catch_signals(int descriptor);

void die_of(int number);
