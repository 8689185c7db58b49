package io.unwedge.node.system;

import io.unwedge.process.Deadline;
import io.unwedge.process.Ticker;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The machine, as everything in this package reaches it.
 *
 * @param top where its file tree starts: / on a real one
 * @param kubeletRoot overrides what is detected
 * @param services override the systemd units that are detected
 * @param patience how long a repair waits for its result
 */
public record Host(
        Path top,
        Programs programs,
        Clock clock,
        Ticker ticker,
        Duration probeDeadline,
        Duration patience,
        @Nullable String kubeletRoot,
        List<String> services) {
    public static final Duration PROBE_DEADLINE = Duration.ofSeconds(5);
    public static final Duration PATIENCE = Duration.ofSeconds(90);

    /** Where a release binds a silent mount for a moment, to fail its requests with {@code umount -f}. */
    public static final String FORCE_POINT = "/run/unwedge/force";

    /** The system property that holds, a word on each line, the command for a host without {@code stat}. */
    public static final String LENT_STAT = "unwedge.stat";

    public static Host local(
            Duration probeDeadline, Duration patience, @Nullable String kubeletRoot, List<String> services) {
        List<String> stat = System.getProperty(LENT_STAT, "").lines().toList();
        return new Host(
                Path.of("/"),
                new ChildPrograms(stat.isEmpty() ? Map.of() : Map.of("stat", stat)),
                Clock.systemUTC(),
                Ticker.SYSTEM,
                probeDeadline,
                patience,
                kubeletRoot,
                services);
    }

    public Deadline deadlineIn(Duration time) {
        return Deadline.in(time, ticker);
    }

    /** Empty if the program has not ended in that time, and it is then killed. */
    public Optional<Programs.Ended> run(List<String> command, Duration time) {
        return programs.start(command).by(deadlineIn(time));
    }

    public Path at(String absolute) {
        return top.resolve(absolute.replaceFirst("^/+", ""));
    }

    /** Names in /proc need not be UTF-8, so bad bytes are replaced rather than refused. */
    public String read(String path) throws IOException {
        try (InputStream in = Files.newInputStream(at(path))) {
            return new String(in.readAllBytes(), StandardCharsets.UTF_8);
        }
    }

    /** Stripped, and empty if it cannot be read. */
    public String value(String path) {
        try {
            return read(path).strip();
        } catch (IOException unreadable) {
            return "";
        }
    }

    /** Sorted, and empty if there is no such directory. No entry is looked at, so one may be a dead mount. */
    public List<String> list(String path) throws IOException {
        try (Stream<Path> entries = Files.list(at(path))) {
            return entries.map(entry -> entry.getFileName().toString()).sorted().toList();
        } catch (java.nio.file.NoSuchFileException | java.nio.file.NotDirectoryException absent) {
            return List.of();
        } catch (UncheckedIOException failure) {
            throw failure.getCause();
        }
    }

    /** For /sys, where entries come and go while they are listed. */
    public List<String> names(String path) {
        try {
            return list(path);
        } catch (IOException gone) {
            return List.of();
        }
    }

    /** Empty if it is no link. Its target is not looked at. */
    public String link(String path) {
        try {
            return Files.readSymbolicLink(at(path)).toString();
        } catch (IOException none) {
            return "";
        }
    }

    public boolean has(String path) {
        return Files.exists(at(path), LinkOption.NOFOLLOW_LINKS);
    }

    public static String lastName(String path) {
        return path.substring(path.lastIndexOf('/') + 1);
    }

    public static String parent(String path) {
        return path.substring(0, Math.max(0, path.lastIndexOf('/')));
    }

    public static long number(String text, long otherwise) {
        try {
            return Long.parseLong(text.strip());
        } catch (NumberFormatException none) {
            return otherwise;
        }
    }

    public static String explain(IOException failure) {
        return failure instanceof AccessDeniedException
                ? failure.getMessage() + ": permission denied (run as root)"
                : String.valueOf(failure.getMessage());
    }
}
