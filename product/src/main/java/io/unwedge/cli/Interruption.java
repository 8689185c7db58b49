package io.unwedge.cli;

import io.unwedge.recover.Sleeper;
import io.unwedge.snapshot.UserError;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * What Ctrl-C does. Once armed it is a request to stop, and the process is held until the write in flight has ended and that has been told.
 * Armed or not, what the run has put on nodes is removed before the process ends.
 */
final class Interruption implements Sleeper, AutoCloseable {
    private static final Duration LONGEST_HOLD = Duration.ofMinutes(1);

    private final CountDownLatch asked = new CountDownLatch(1);
    private final CountDownLatch ended = new CountDownLatch(1);
    private final Thread hook = new Thread(this::interrupt);
    private final Runnable leaveNodes;
    private @Nullable Runnable tell;
    private boolean left;

    Interruption(Runnable leaveNodes) {
        this.leaveNodes = leaveNodes;
        Runtime.getRuntime().addShutdownHook(hook);
    }

    /** Until this is called nothing has been written, and Ctrl-C waits for no work. */
    synchronized void arm(Runnable tellOfStop) {
        if (tell == null && stopping()) {
            throw new UserError("interrupted, and nothing was changed");
        }
        tell = tellOfStop;
    }

    void interrupt() {
        Runnable armed;
        synchronized (this) {
            armed = tell;
            if (armed != null) {
                armed.run();
            }
            asked.countDown();
        }
        if (armed != null) {
            await(ended, LONGEST_HOLD);
        }
        leave();
    }

    /** Whichever thread comes second waits for the first, so neither ends the process or the connection under the other. */
    private synchronized void leave() {
        if (!left) {
            left = true;
            leaveNodes.run();
        }
    }

    @Override
    public void pause(Duration duration) {
        await(asked, duration);
    }

    private void await(CountDownLatch latch, Duration duration) {
        try {
            boolean unused = latch.await(duration.toMillis(), TimeUnit.MILLISECONDS);
        } catch (InterruptedException interrupted) {
            asked.countDown();
            Thread.currentThread().interrupt();
        }
    }

    @Override
    public boolean stopping() {
        return asked.getCount() == 0;
    }

    @Override
    public void close() {
        leave();
        ended.countDown();
        try {
            Runtime.getRuntime().removeShutdownHook(hook);
        } catch (IllegalStateException shuttingDown) {
            return;
        }
    }
}
