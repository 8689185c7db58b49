package io.unwedge.node.system;

import io.unwedge.process.ChildProcess;
import io.unwedge.process.Threads;
import java.io.File;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.stream.Stream;

/** Real processes. They share no stream with this one, so one that stays blocked holds neither the JVM nor an ssh session open. */
final class ChildPrograms implements Programs {
    /** A shell's status for a program that could not be started. */
    private static final int NOT_STARTED = 127;

    private final Map<String, List<String>> lent;

    /** @param lent for a program that the host may lack, the words that start another copy of it */
    ChildPrograms(Map<String, List<String>> lent) {
        this.lent = lent;
    }

    @Override
    public Child start(List<String> command) {
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(new File("/"))
                .redirectInput(new File("/dev/null"))
                .redirectErrorStream(true);
        builder.environment().put("LC_ALL", "C");
        try {
            ChildProcess child = ChildProcess.start(builder, "");
            Future<Ended> end = Threads.MAY_BLOCK.submit(() -> {
                // Never cut short, because part of a list could hide a mount or a socket that is in use.
                ChildProcess.Exited exited = child.await(Integer.MAX_VALUE);
                return new Ended(exited.status(), exited.out().strip());
            });
            return new Child(end, child::kill, (int) child.process().pid());
        } catch (IOException failure) {
            List<String> other = lent.get(command.get(0));
            if (other != null) {
                return start(
                        Stream.concat(other.stream(), command.stream().skip(1)).toList());
            }
            Ended failed = new Ended(NOT_STARTED, String.valueOf(failure.getMessage()));
            return new Child(CompletableFuture.completedFuture(failed), () -> {}, 0);
        }
    }

    @Override
    public void signal(int pid, boolean force) {
        ProcessHandle.of(pid).ifPresent(force ? ProcessHandle::destroyForcibly : ProcessHandle::destroy);
    }
}
