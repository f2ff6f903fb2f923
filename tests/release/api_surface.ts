// Lists what a program can reach from the package's exports, as the compiler sees it.
import { join, relative } from "node:path";
import ts from "typescript";
import manifest from "../../deno.json" with { type: "json" };
import { CHECKOUT } from "../support/cli.ts";

const ENTRIES = Object.entries(manifest.exports).map(([path, file]) => ({
  name: `incarna${path.slice(1)}`,
  file: join(CHECKOUT, file),
}));
const FORMAT = ts.TypeFormatFlags.NoTruncation | ts.TypeFormatFlags.UseAliasDefinedOutsideCurrentScope;
const HIDDEN = ts.ModifierFlags.Private | ts.ModifierFlags.Protected;

/** A line for each export, and for each member of each of the project's types that an export mentions. */
export function apiSurface() {
  const program = ts.createProgram(ENTRIES.map(({ file }) => file), {
    strict: true,
    noEmit: true,
    allowImportingTsExtensions: true,
    target: ts.ScriptTarget.ESNext,
    moduleResolution: ts.ModuleResolutionKind.Bundler,
    paths: Object.fromEntries(ENTRIES.map(({ name, file }) => [name, [file]])),
  });
  const checker = program.getTypeChecker();
  const lines = new Set<string>();
  const described = new Set<ts.Symbol>();
  const printer = ts.createPrinter({ removeComments: true });

  const resolved = (symbol: ts.Symbol) =>
    symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol;
  const print = (node: ts.Node) =>
    printer.printNode(ts.EmitHint.Unspecified, node, node.getSourceFile()).replace(/\s+/g, " ");
  const isOurs = (node: ts.Node) =>
    !program.isSourceFileDefaultLibrary(node.getSourceFile()) &&
    !relative(CHECKOUT, node.getSourceFile().fileName).startsWith("..");

  /** Describes every type that a declaration mentions outside its code. */
  function follow(node: ts.Node) {
    if (ts.isBlock(node)) return;
    const name = ts.isTypeReferenceNode(node)
      ? node.typeName
      : ts.isExpressionWithTypeArguments(node)
      ? node.expression
      : undefined;
    const symbol = name && checker.getSymbolAtLocation(name);
    if (symbol) describeType(resolved(symbol));
    ts.forEachChild(node, follow);
  }

  /** As it was written, where it was: the compiler's own rendering spells out every concept's fields. */
  function typeOf(symbol: ts.Symbol, declaration: ts.Declaration) {
    if (
      ts.isFunctionDeclaration(declaration) || ts.isMethodDeclaration(declaration) || ts.isMethodSignature(declaration)
    ) {
      const generics = declaration.typeParameters ? `<${declaration.typeParameters.map(print).join(", ")}>` : "";
      return `${generics}(${declaration.parameters.map(print).join(", ")}) => ${print(declaration.type!)}`;
    }
    const { type } = declaration as { type?: ts.TypeNode };
    return type ? print(type) : checker.typeToString(checker.getTypeOfSymbol(symbol), undefined, FORMAT);
  }

  function describeValue(label: string, symbol: ts.Symbol) {
    const optional = symbol.flags & ts.SymbolFlags.Optional ? "?" : "";
    for (const declaration of symbol.declarations!.filter((node) => !ts.isSetAccessor(node))) {
      lines.add(`${label}${optional}: ${typeOf(symbol, declaration).replace(/import\("[^"]*"\)\./g, "")}`);
      follow(declaration);
    }
  }

  function describeType(symbol: ts.Symbol) {
    const [declaration] = symbol.declarations ?? [];
    if (!declaration || !isOurs(declaration) || described.has(symbol)) return;
    described.add(symbol);
    if (ts.isTypeAliasDeclaration(declaration)) {
      lines.add(`${symbol.name} = ${print(declaration.type)}`);
      follow(declaration);
    } else if (symbol.flags & (ts.SymbolFlags.Class | ts.SymbolFlags.Interface)) {
      const members = checker.getPropertiesOfType(checker.getDeclaredTypeOfSymbol(symbol)).filter(isPublic);
      for (const member of members) describeValue(`${symbol.name}.${nameOf(member)}`, member);
    }
  }

  function isPublic(member: ts.Symbol) {
    const [declaration] = member.declarations ?? [];
    const internal = member.getJsDocTags().some(({ name }) => name === "internal");
    return declaration && isOurs(declaration) && !internal && !member.name.startsWith("#") &&
      !(ts.getCombinedModifierFlags(declaration) & HIDDEN);
  }

  const nameOf = (member: ts.Symbol) => member.name.replace(/^__@(\w+)@\d+$/, "[Symbol.$1]");

  // The concepts are data, and have a snapshot of their own.
  for (const { name, file } of ENTRIES.filter(({ name }) => name !== "incarna/concepts")) {
    for (const exported of checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(file)!)!)) {
      const symbol = resolved(exported);
      const label = `"${name}" exports ${exported.name}`;
      if (symbol.flags & ts.SymbolFlags.Type) {
        lines.add(label);
        describeType(symbol);
      } else describeValue(label, symbol);
    }
  }
  return [...lines].sort();
}
