package io.unwedge.lab.junit;

import java.nio.file.Files;
import java.nio.file.Path;

/** Finds the project's files from wherever the tests were started. */
public final class Repository {
    private Repository() {}

    public static Path root() {
        for (Path folder = Path.of("").toAbsolutePath(); folder != null; folder = folder.getParent()) {
            if (Files.exists(folder.resolve("lab/pom.xml"))) {
                return folder;
            }
        }
        throw new IllegalStateException("the tests must run inside the repository");
    }

    /** The packaged product: the one in UNWEDGE_JAR, or else the last that was built. */
    public static Path productJar() {
        String given = System.getenv("UNWEDGE_JAR");
        Path jar = given == null ? root().resolve("product/target/unwedge.jar") : Path.of(given);
        if (!Files.isRegularFile(jar)) {
            throw new IllegalStateException("there is no " + jar + " for the guest to run; ./test guest builds it");
        }
        return jar.toAbsolutePath();
    }
}
