//! What ops and types need of a target, and what a target allows.
//!
//! Capabilities and extensions come from the grammar. Its crates leave out the versions, so those are stated here.

use crate::dialect::*;
use crate::grammar::{self, Instruction, InstructionSet};
use rspirv::dr::Operand;
use terrace_ir::function::{self, Function};
use terrace_ir::prelude::*;

/// What one feature needs: a version, any one of some capabilities, and any one of some extensions.
#[derive(Clone)]
pub(crate) struct Need {
    version: Version,
    capabilities: Vec<Capability>,
    extensions: Vec<Extension>,
    /// The last version that has the feature.
    pub last_version: Version,
}

impl Need {
    const NOTHING: Self =
        Self { version: Version::V1_0, capabilities: Vec::new(), extensions: Vec::new(), last_version: Version::V1_6 };

    fn new(capabilities: &[rspirv::spirv::Capability], extensions: &[&str]) -> Self {
        let mut capabilities: Vec<_> =
            capabilities.iter().filter_map(|&case| Capability::from_word(case as u32)).collect();
        // MLIR prefers them in this order.
        if capabilities.len() > 1 {
            capabilities.sort_by_cached_key(Capability::to_string);
        }
        let extensions = extensions.iter().filter_map(|name| Extension::from_keyword(name));
        Self { capabilities, extensions: extensions.collect(), ..Self::NOTHING }
    }

    fn capability(capability: Capability) -> Self {
        Self { capabilities: vec![capability], ..Self::NOTHING }
    }

    fn version(version: Version) -> Self {
        Self { version, ..Self::NOTHING }
    }

    fn of<E: Case>(case: E) -> Self {
        use rspirv::spirv::{Decoration as D, ExecutionMode as E, ImageOperands as I, LoopControl as L};
        let operand = case.operand();
        let version = match operand {
            Operand::LoopControl(L::DEPENDENCY_INFINITE | L::DEPENDENCY_LENGTH)
            | Operand::ExecutionMode(E::Initializer | E::Finalizer | E::SubgroupSize | E::SubgroupsPerWorkgroup)
            | Operand::Decoration(D::MaxByteOffset) => Version::V1_1,
            Operand::ExecutionMode(E::SubgroupsPerWorkgroupId | E::LocalSizeId | E::LocalSizeHintId) => Version::V1_2,
            Operand::LoopControl(
                L::MIN_ITERATIONS | L::MAX_ITERATIONS | L::ITERATION_MULTIPLE | L::PEEL_COUNT | L::PARTIAL_COUNT,
            )
            | Operand::ImageOperands(I::SIGN_EXTEND | I::ZERO_EXTEND) => Version::V1_4,
            Operand::ImageOperands(I::NONTEMPORAL) => Version::V1_6,
            _ => Version::V1_0,
        };
        let last_version = if operand == Operand::Decoration(D::BufferBlock) { Version::V1_3 } else { Version::V1_6 };
        Self { version, last_version, ..Self::new(&operand.required_capabilities(), &operand.required_extensions()) }
    }

    /// What an attribute needs, if it is a case of the grammar. Each flag has its own needs.
    fn of_attr(cx: &Context, attr: Attr) -> Vec<Self> {
        fn case<E: Case>(cx: &Context, attr: Attr) -> Option<Vec<Need>> {
            Some(vec![Need::of(E::read(cx, attr)?)])
        }
        fn flags<E: Case>(cx: &Context, attr: Attr) -> Option<Vec<Need>> {
            let word = E::read(cx, attr)?.word();
            Some(
                (0..32)
                    .filter(|bit| word >> bit & 1 == 1)
                    .filter_map(|bit| E::from_word(1 << bit))
                    .map(Need::of)
                    .collect(),
            )
        }
        let readers = [
            case::<AddressingModel>,
            case::<ExecutionMode>,
            case::<ExecutionModel>,
            case::<GroupOperation>,
            case::<LinkageType>,
            case::<MemoryModel>,
            case::<Scope>,
            case::<Dim>,
            case::<ImageFormat>,
            flags::<FunctionControl>,
            flags::<ImageOperands>,
            flags::<LoopControl>,
            flags::<MemoryAccess>,
            flags::<MemorySemantics>,
        ];
        readers.iter().find_map(|read| read(cx, attr)).unwrap_or_default()
    }
}

impl Capability {
    /// The capabilities that declaring this one declares too, the nearest first.
    pub fn implied(self) -> Vec<Self> {
        let (mut all, mut done) = (vec![self], 0);
        while let Some(&capability) = all.get(done) {
            let new: Vec<Self> =
                Need::of(capability).capabilities.into_iter().filter(|next| !all.contains(next)).collect();
            all.extend(new);
            done += 1;
        }
        all.split_off(1)
    }

    /// The version from which it can be declared, if that is not the first.
    fn since(self) -> Option<Version> {
        use Capability::*;
        let is_between = |first: Self, last: Self| (first.value()..=last.value()).contains(&self.value());
        Some(match self {
            SubgroupDispatch | NamedBarrier | PipeStorage => Version::V1_1,
            _ if is_between(GroupNonUniform, GroupNonUniformQuad) => Version::V1_3,
            MeshShadingEXT => Version::V1_4,
            ShaderLayer | ShaderViewportIndex | VulkanMemoryModel | VulkanMemoryModelDeviceScope => Version::V1_5,
            _ if is_between(ShaderNonUniform, StorageTexelBufferArrayNonUniformIndexing) => Version::V1_5,
            UniformDecoration | DemoteToHelperInvocation | CooperativeMatrixKHR => Version::V1_6,
            _ if is_between(DotProductInputAll, DotProduct) => Version::V1_6,
            _ => return None,
        })
    }
}

impl Extension {
    /// The version that has all of the extension.
    fn core_since(self) -> Option<Version> {
        use Extension::*;
        Some(match self {
            SpvKhr16bitStorage | SpvKhrDeviceGroup | SpvKhrMultiview | SpvKhrShaderDrawParameters => Version::V1_3,
            SpvKhrStorageBufferStorageClass | SpvKhrVariablePointers => Version::V1_3,
            SpvGoogleDecorateString | SpvGoogleHlslFunctionality1 | SpvKhrFloatControls => Version::V1_4,
            SpvKhrNoIntegerWrapDecoration => Version::V1_4,
            SpvExtDescriptorIndexing | SpvExtPhysicalStorageBuffer | SpvExtShaderViewportIndexLayer => Version::V1_5,
            SpvKhr8bitStorage | SpvKhrPhysicalStorageBuffer | SpvKhrVulkanMemoryModel => Version::V1_5,
            SpvExtDemoteToHelperInvocation | SpvKhrIntegerDotProduct | SpvKhrNonSemanticInfo => Version::V1_6,
            SpvKhrTerminateInvocation => Version::V1_6,
            _ => return None,
        })
    }
}

/// How a target meets a [`Need`].
pub(crate) struct Met {
    pub version: Version,
    pub capability: Option<Capability>,
    pub extensions: Vec<Extension>,
}

/// All that a target environment allows, with what its capabilities and its version imply.
pub(crate) struct Allowed {
    pub env: TargetEnv,
    pub version: Version,
    capabilities: HashSet<Capability>,
    extensions: Vec<Extension>,
}

impl Allowed {
    pub fn new(cx: &Context, env: TargetEnv) -> Self {
        let triple = env.triple(cx);
        let closed = |capability: Capability| [capability].into_iter().chain(capability.implied());
        let capabilities = triple.capabilities(cx).into_iter().flat_map(closed).collect();
        Self { env, version: triple.version(cx), capabilities, extensions: triple.extensions(cx) }
    }

    pub fn has(&self, capability: Capability) -> bool {
        self.capabilities.contains(&capability)
    }

    pub fn reaches(&self, version: Version) -> bool {
        version.value() <= self.version.value()
    }

    fn has_extension(&self, extension: Extension) -> bool {
        self.extensions.contains(&extension) || extension.core_since().is_some_and(|version| self.reaches(version))
    }

    /// An error continues the name of the op that has the need.
    pub fn meet(&self, cx: &Context, need: &Need) -> Result<Met> {
        if need.capabilities.is_empty() {
            return self.meet_with(need, None);
        }
        let present = need.capabilities.iter().filter(|&&capability| self.has(capability));
        let best = present.map(|&capability| self.meet_with(need, Some(capability))).min_by_key(Result::is_err);
        best.unwrap_or_else(|| Err(lacking("capability", &need.capabilities, &self.env.triple(cx).capabilities(cx))))
    }

    fn meet_with(&self, need: &Need, capability: Option<Capability>) -> Result<Met> {
        let since = capability.and_then(Capability::since);
        // An extension adds instructions to `Groups`, but every version has that.
        let declared = capability.filter(|&capability| capability != Capability::Groups);
        let declaring = declared.map(|capability| Need::of(capability).extensions).unwrap_or_default();
        let is_core = since.is_some_and(|version| self.reaches(version));
        let mut extensions = Vec::new();
        for choices in [&need.extensions, &declaring].into_iter().filter(|choices| !choices.is_empty()) {
            match choices.iter().find(|&&extension| self.has_extension(extension)) {
                Some(&extension) => extensions.push(extension),
                None if is_core && capability.is_some_and(is_in_core) => {}
                None => return Err(lacking("extension", choices, &self.extensions)),
            }
        }
        let since = since.filter(|_| is_core || extensions.is_empty());
        let version = later(need.version, since.unwrap_or(Version::V1_0));
        ensure!(self.reaches(version), "needs SPIR-V {version}, but the target has {}", self.version);
        Ok(Met { version, capability, extensions })
    }

    /// The version that declaring an allowed capability takes, unless an extension does instead.
    pub fn least_version(&self, capability: Capability) -> Version {
        capability.since().filter(|&version| self.reaches(version)).unwrap_or(Version::V1_0)
    }

    /// Like [`Allowed::meet`], but an extension that only declares a capability is left for `spirv-update-vce` to ask
    /// for.
    pub fn permit(&self, cx: &Context, need: &Need) -> Result<()> {
        let is_usable = |capability: &Capability| {
            self.has(*capability) && capability.since().is_none_or(|since| self.reaches(since))
        };
        let is_only_declared =
            need.extensions.is_empty() && self.reaches(need.version) && need.capabilities.iter().any(is_usable);
        if is_only_declared { Ok(()) } else { self.meet(cx, need).map(drop) }
    }

    pub fn has_decoration(&self, cx: &Context, decoration: Decoration) -> bool {
        self.meet(cx, &Need::of(decoration)).is_ok()
    }

    pub fn has_mode(&self, cx: &Context, mode: ExecutionMode) -> bool {
        self.meet(cx, &Need::of(mode)).is_ok()
    }

    /// That of the first capability of the target that has a model for computing.
    pub fn execution_model(&self, cx: &Context) -> Option<ExecutionModel> {
        let models = [(Capability::Kernel, ExecutionModel::Kernel), (Capability::Shader, ExecutionModel::GLCompute)];
        let listed = self
            .env
            .triple(cx)
            .capabilities(cx)
            .into_iter()
            .find_map(|listed| models.iter().find(|model| model.0 == listed));
        listed.or_else(|| models.iter().find(|model| self.has(model.0))).map(|model| model.1)
    }
}

/// The others that have a version need their extension as well.
fn is_in_core(capability: Capability) -> bool {
    !matches!(capability, Capability::MeshShadingEXT | Capability::CooperativeMatrixKHR)
}

pub(crate) fn later(a: Version, b: Version) -> Version {
    std::cmp::max_by_key(a, b, |version| version.value())
}

fn lacking<E: ToString>(sort: &str, needed: &[E], present: &[E]) -> Diagnostic {
    let list = |cases: &[E], between| cases.iter().map(E::to_string).collect::<Vec<_>>().join(between);
    error!("needs the {sort} {}, but the target has only [{}]", list(needed, " or "), list(present, ", "))
}

/// The needs of some ops and types.
#[derive(Default)]
pub(crate) struct Needs {
    /// Those that MLIR deduces too, in its order.
    pub first: Vec<Need>,
    /// Those of decorations, built-in variables and widths, which it misses.
    pub further: Vec<Need>,
    seen: HashSet<(Type, Option<StorageClass>)>,
}

impl Needs {
    /// Adds what an op needs whatever its types are.
    pub fn add_own(&mut self, op: Op, ir: &Body) {
        if let Some(instruction) = Instruction::of(op.def(ir)) {
            self.add_instruction(instruction, op, ir);
        }
        self.first.extend(op.slots(ir).iter().flatten().flat_map(|&attr| Need::of_attr(ir, attr)));
    }

    pub fn add_op(&mut self, op: Op, ir: &Body) {
        self.add_own(op, ir);
        let declared =
            op.attr(ir, "type").and_then(|ty| ty.as_type(ir)).or_else(|| op.attr(ir, "default_value")?.ty(ir));
        let (inputs, results) =
            op.interface::<dyn Function>(ir).map(|function| function.signature(ir)).unwrap_or_default();
        for (decoration, value) in grammar::decorations(op, ir) {
            let linkage = value.cast::<LinkageAttributes>(ir).map(|linkage| Need::of(linkage.linkage_type(ir)));
            self.first.extend(linkage);
            self.add_decoration(ir, (decoration, Some(value)));
        }
        let of_argument = |index| {
            function::attrs_at(ir, op, "arg_attrs", index)?.entry(ir, ARGUMENT_DECORATION)?.get::<Decoration>(ir)
        };
        self.further.extend((0..inputs.len()).filter_map(of_argument).map(Need::of));
        for ty in [op.operand_types(ir), op.result_types(ir), inputs, results].into_iter().flatten().chain(declared) {
            self.add_type(ir, ty, None);
        }
    }

    fn add_instruction(&mut self, instruction: &Instruction, op: Op, ir: &Body) {
        let mut need = Need::new(instruction.capabilities, instruction.extensions);
        let ty = op.operands(ir).first().map_or(Type::NONE, |operand| operand.ty(ir));
        let width = pointee(ir, ty).and_then(|pointee| pointee.width(ir));
        match instruction.set {
            InstructionSet::Glsl => self.first.push(Need::capability(Capability::Shader)),
            InstructionSet::OpenCl => self.first.push(Need::capability(Capability::Kernel)),
            _ if op.is::<AtomicCompareExchangeWeak>(ir) => need.last_version = Version::V1_3,
            _ if op.is::<EXTAtomicFAdd>(ir) => need
                .capabilities
                .retain(|sized| Some(sized.to_string()) == width.map(|width| format!("AtomicFloat{width}AddEXT"))),
            _ if op.is::<Dot>(ir) && lane(ir, ty) == Type::BF16 => {
                need = Need::capability(Capability::BFloat16DotProductKHR)
            }
            _ => {}
        }
        let is_integer_dot = need.capabilities == [Capability::DotProduct];
        self.first.push(need);
        if is_integer_dot {
            self.first.push(Need::capability(match (ty.shape(ir), lane(ir, ty).width(ir)) {
                ([], _) => Capability::DotProductInput4x8BitPacked,
                ([4], Some(8)) => Capability::DotProductInput4x8Bit,
                _ => Capability::DotProductInputAll,
            }));
        }
        if op.def(ir).mnemonic().starts_with("Atomic") && width == Some(64) && op.result(ir, 0).ty(ir).is_int(ir) {
            self.further.push(Need::capability(Capability::Int64Atomics));
        }
        // Until then, a vector of values took a vector of conditions, and a copy had one set of flags.
        let selects_whole = op.is::<Select>(ir) && ty == Type::I1 && op.result(ir, 0).ty(ir).is_vector(ir);
        if selects_whole || op.attr(ir, "source_memory_access").is_some() {
            self.further.push(Need::version(Version::V1_4));
        }
    }

    fn add_decoration(&mut self, cx: &Context, (decoration, value): Decorated) {
        self.further.push(Need::of(decoration));
        let built_in = value.filter(|_| decoration == Decoration::BuiltIn).and_then(|value| match value.as_str(cx) {
            Some(name) => BuiltIn::from_keyword(name),
            None => BuiltIn::from_word(grammar::encode(cx, value)?),
        });
        self.further.extend(built_in.map(Need::of));
    }

    /// `class` is where a value of the type is stored, if it is.
    pub fn add_type(&mut self, cx: &Context, ty: Type, class: Option<StorageClass>) {
        if !self.seen.insert((ty, class)) {
            return;
        }
        if ty.is::<RuntimeArrayType>(cx) {
            self.first.push(Need::capability(Capability::Shader));
        } else if ty.is_vector(cx) && lanes(cx, ty) > 4 {
            self.first.push(Need::capability(Capability::Vector16));
        }
        let own_class = storage_class(cx, ty);
        self.first.extend(
            ty.params(cx).iter().flatten().filter(|_| ty.is::<ImageType>(cx)).flat_map(|&case| Need::of_attr(cx, case)),
        );
        for part in parts(cx, ty).into_iter().chain(ty.is_vector(cx).then(|| ty.element(cx))) {
            terrace_ir::with_stack(|| self.add_type(cx, part, own_class.or(class)));
        }
        self.first.extend(own_class.map(Need::of));
        self.first.extend(type_capability(cx, ty, class).map(Need::capability));
        if let Some(record) = ty.cast::<StructType>(cx) {
            let all = record.member_decorations(cx).into_iter().flatten().chain(record.decorations(cx));
            all.for_each(|decorated| self.add_decoration(cx, decorated));
        }
    }
}

fn type_capability(cx: &Context, ty: Type, class: Option<StorageClass>) -> Option<Capability> {
    use Capability::*;
    use StorageClass::{Input, Output, PushConstant, StorageBuffer};
    Some(match (ty.width(cx), class) {
        _ if ty.is::<MatrixType>(cx) => Matrix,
        _ if ty.is::<CooperativeMatrixType>(cx) => CooperativeMatrixKHR,
        _ if ty.is::<TensorArmType>(cx) => TensorsARM,
        _ if ty == Type::BF16 => BFloat16TypeKHR,
        (Some(8), Some(PushConstant)) => StoragePushConstant8,
        (Some(8), Some(StorageBuffer)) => StorageBuffer8BitAccess,
        (Some(8), Some(StorageClass::Uniform)) => UniformAndStorageBuffer8BitAccess,
        (Some(16), Some(PushConstant)) => StoragePushConstant16,
        (Some(16), Some(StorageBuffer)) => StorageBuffer16BitAccess,
        (Some(16), Some(StorageClass::Uniform)) => StorageUniform16,
        (Some(16), Some(Input | Output)) => StorageInputOutput16,
        (Some(8), _) => Int8,
        (Some(16), _) if ty.is_int(cx) => Int16,
        (Some(64), _) if ty.is_int(cx) => Int64,
        (Some(16), _) => Float16,
        (Some(64), _) if ty.is_float(cx) => Float64,
        _ => return None,
    })
}

/// What an entry point needs for listing variables other than its inputs and outputs.
pub(crate) fn full_interface() -> Need {
    Need::version(Version::V1_4)
}
