package io.unwedge.node;

import io.unwedge.process.Ticker;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;

/** Time passes only while something waits, so a slow machine cannot use up a deadline. */
final class FakeTicker implements Ticker {
    private final AtomicLong now = new AtomicLong();
    Runnable onRead = () -> {};

    @Override
    public long nanos() {
        onRead.run();
        return now.get();
    }

    @Override
    public void sleep(long nanos) {
        now.addAndGet(nanos);
    }

    /** A {@link FakeNode}'s program has ended when it starts, or never does. A read on another thread takes no time. */
    @Override
    public <T> T await(Future<T> work, long nanos) throws InterruptedException, ExecutionException, TimeoutException {
        if (work instanceof CompletableFuture && !work.isDone()) {
            sleep(nanos);
            throw new TimeoutException();
        }
        return work.get();
    }
}
