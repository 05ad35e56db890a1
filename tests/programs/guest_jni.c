/* The native half of guest_jvm.java. */
#include "guest_work.h"

#include <jni.h>

JNIEXPORT void JNICALL Java_Guest_work(JNIEnv *env, jclass class, jint rounds) {
    (void)env, (void)class;
    guest_work(rounds);
}
