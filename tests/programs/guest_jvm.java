/** Uses OpenCL between the exceptions that the JVM makes out of signals. The argument is the native library. */
class Guest {
    static native void work(int rounds);

    static volatile int[] absent;
    static volatile int zero;

    static int descend() {
        return descend() + 1;
    }

    static void expect(Class<?> kind, Runnable action) {
        try {
            action.run();
        } catch (RuntimeException | StackOverflowError thrown) {
            if (kind.isInstance(thrown)) return;
        }
        Runtime.getRuntime().halt(1);
    }

    static void workAndFault() {
        for (int i = 0; i < 5; i++) {
            work(10);
            expect(NullPointerException.class, () -> zero = absent.length);
            expect(ArithmeticException.class, () -> zero = 1 / zero);
            expect(StackOverflowError.class, Guest::descend);
            System.gc();
        }
    }

    public static void main(String[] args) throws InterruptedException {
        System.load(args[0]);
        work(1);
        Thread other = new Thread(Guest::workAndFault);
        other.start();
        workAndFault();
        other.join();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> work(1)));
        System.out.println("stdio");
        System.exit(7);
    }
}
