package io.unwedge.architecture;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaMethodCall;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import io.unwedge.recover.Actuator;
import io.unwedge.snapshot.Snapshot;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Holds the code to the table in docs/architecture.md. */
class ArchitectureTest {
    private static final String ROOT = "io.unwedge.";
    private static final Pattern ROW = Pattern.compile("\\| `(\\w+)` \\| (yes|no) \\|([^|]*)\\|.*");
    private static final JavaClasses PRODUCT = new ClassFileImporter()
            .importUrl(Snapshot.class.getProtectionDomain().getCodeSource().getLocation());
    private static final String[] INPUT_AND_OUTPUT = {
        "java.io..",
        "java.net..",
        "java.nio.file..",
        "java.nio.channels..",
        "tools.jackson..",
        "org.apache..",
        "org.snakeyaml..",
        "picocli.."
    };

    record Layer(String name, boolean pure, List<String> mayUse) {}

    static List<Layer> layers() throws IOException {
        return Files.readAllLines(Path.of("../docs/architecture.md")).stream()
                .map(ROW::matcher)
                .filter(Matcher::matches)
                .map(row -> new Layer(
                        row.group(1),
                        row.group(2).equals("yes"),
                        Pattern.compile("\\w+")
                                .matcher(row.group(3))
                                .results()
                                .map(word -> word.group())
                                .toList()))
                .toList();
    }

    private static String[] packages(Stream<String> names) {
        return names.map(name -> ROOT + name + "..").toArray(String[]::new);
    }

    @Test
    void everyPackageIsInTheTable() throws IOException {
        classes()
                .should()
                .resideInAnyPackage(packages(layers().stream().map(Layer::name)))
                .check(PRODUCT);
    }

    @ParameterizedTest
    @MethodSource("layers")
    void aPackageUsesOnlyWhatItMay(Layer layer) {
        String[] allowed = packages(Stream.concat(
                layer.mayUse().stream(), Stream.of(layer.name(), "snapshot", "host", "text", "cause", "redact")));
        noClasses()
                .that()
                .resideInAPackage(ROOT + layer.name() + "..")
                .should()
                .dependOnClassesThat(
                        resideInAnyPackage(ROOT + ".").and(DescribedPredicate.not(resideInAnyPackage(allowed))))
                .check(PRODUCT);
    }

    @Test
    void noPackagesUseEachOtherInACycle() {
        slices().matching(ROOT + "(**)").should().beFreeOfCycles().check(PRODUCT);
    }

    @Test
    void noTwoClassesShareAName() {
        assertThat(PRODUCT.stream()
                        .filter(JavaClass::isTopLevelClass)
                        .map(JavaClass::getSimpleName)
                        .filter(name -> !name.equals("package-info")))
                .doesNotHaveDuplicates();
    }

    @Test
    void thePureCoreHasNoClockNoThreadsAndNoRandomness() throws IOException {
        String[] pure = packages(layers().stream().filter(Layer::pure).map(Layer::name));
        noClasses()
                .that()
                .resideInAnyPackage(pure)
                .should()
                .dependOnClassesThat()
                .belongToAnyOf(
                        Thread.class,
                        Clock.class,
                        Random.class,
                        UUID.class,
                        Runtime.class,
                        ProcessBuilder.class,
                        ExecutorService.class,
                        CompletableFuture.class)
                .orShould()
                .callMethodWhere(DescribedPredicate.describe(
                        "reads the clock or the environment", ArchitectureTest::readsSurroundings))
                .check(PRODUCT);
    }

    private static boolean readsSurroundings(JavaMethodCall call) {
        JavaClass owner = call.getTargetOwner();
        return (owner.getPackageName().equals("java.time") && call.getName().equals("now"))
                || (owner.isEquivalentTo(System.class) && !call.getName().equals("arraycopy"));
    }

    @Test
    void theCoreDoesNoInputOrOutput() throws IOException {
        String[] core = packages(
                Stream.concat(layers().stream().filter(Layer::pure).map(Layer::name), Stream.of("gather", "recover")));
        noClasses()
                .that()
                .resideInAnyPackage(core)
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(INPUT_AND_OUTPUT)
                .check(PRODUCT);
    }

    @Test
    void onlyTheClusterAdapterSpeaksHttp() {
        noClasses()
                .that()
                .resideOutsideOfPackage(ROOT + "cluster..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("org.apache.hc..", "java.net.http..")
                .check(PRODUCT);
    }

    @Test
    void onlyTheExecutorAppliesAnAction() {
        noClasses()
                .that()
                .resideOutsideOfPackage(ROOT + "recover..")
                .should()
                .callMethodWhere(DescribedPredicate.describe(
                        "applies an action",
                        call -> call.getName().startsWith("apply")
                                && call.getTargetOwner().isAssignableTo(Actuator.class)))
                .check(PRODUCT);
    }
}
