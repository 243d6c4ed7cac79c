/* Where a type's declaration lets references lie. */
#ifndef PLUGIN_CHECKS_SHAPE_HPP
#define PLUGIN_CHECKS_SHAPE_HPP

#include "syntax.hpp"

namespace checks
{
using Path = std::vector<const FieldDecl *>; /* outermost first */

struct Slot {
    enum Kind {
        Strong,
        Weak,
        Ambiguous, /* `count` words that may hold anything */
        Array      /* `count` times `element`, each of `stride` bytes */
    } kind;
    uint64_t offset = 0, count = 1, stride = 0;
    std::vector<Slot> element = {};
    QualType type = {}; /* of a pointer, or of an array's element */
    Path path = {};
    bool marked = false;   /* the program has said that it is a reference */
    bool overlaid = false; /* a union may hold something else here */
    bool repeated = false; /* an earlier member of its union has the same */
    bool flexible = false;
};
using Shape = std::vector<Slot>;

/* The fields of library classes mean nothing to the user, and are left out of both. */
inline std::string name_of(ArrayRef<const FieldDecl *> path)
{
    std::string name;
    for (const FieldDecl *field : path)
        if (field->getIdentifier() && (name.empty() || !is_system(field)))
            name += (name.empty() ? "" : ".") + field->getName().str();
    return name;
}

inline const FieldDecl *innermost(const Path &path)
{
    for (const FieldDecl *field : llvm::reverse(path))
        if (!is_system(field))
            return field;
    return path.front();
}

inline bool has_mark(const Path &path, StringRef mark)
{
    return llvm::any_of(path, [&](const FieldDecl *field) {
        return has_mark(field, mark) || has_mark(field->getParent(), mark);
    });
}

/* A shape with its arrays opened. The first two elements and the last stand for them all. */
inline Shape leaves_of(const Shape &shape)
{
    Shape leaves;
    for (const Slot &slot : shape) {
        if (slot.kind != Slot::Array) {
            leaves.push_back(slot);
            continue;
        }
        const uint64_t last = slot.flexible ? 1 : slot.count - 1;
        const Shape inner = leaves_of(slot.element);
        for (uint64_t index : std::set<uint64_t>{0, std::min<uint64_t>(1, last), last})
            for (Slot leaf : inner) {
                leaf.offset += slot.offset + index * slot.stride;
                leaf.path.insert(leaf.path.begin(), slot.path.begin(), slot.path.end());
                leaf.marked |= slot.marked;
                leaves.push_back(leaf);
            }
    }
    return leaves;
}

class Shapes
{
  public:
    ASTContext &context;
    const uint64_t word;

    explicit Shapes(ASTContext &context) : context(context), word(size_of(context.VoidPtrTy))
    {
    }

    uint64_t size_of(QualType type) const
    {
        return static_cast<uint64_t>(context.getTypeSizeInChars(type).getQuantity());
    }

    bool is_aligned(QualType type) const
    {
        return context.getTypeAlign(type) >= context.getTypeAlign(context.VoidPtrTy);
    }

    bool is_malloc_scanned() const
    {
        return context.Idents.get("LULL_MALLOC_IS_SCANNED").hasMacroDefinition();
    }

    /* With `traced`, whatever is not a pointer or a struct may still hold one. */
    Shape of(QualType type, bool traced = false)
    {
        if (const auto *atomic = type->getAs<AtomicType>())
            return of(atomic->getValueType(), traced);
        if (const ArrayType *array = context.getAsArrayType(type))
            return of_array(array, traced);
        if (const RecordDecl *record = record_of(type))
            return of_record(record);
        if (type->isObjectPointerType() || type->isReferenceType() ||
            (traced && type->isPointerType())) {
            Slot pointer{Slot::Strong};
            pointer.type = type;
            return {pointer};
        }
        return traced ? words(size_of(type)) : Shape{};
    }

    /* Whether a Member, a weak field or a marked one lies within its own bytes. */
    bool holds_marks(QualType type)
    {
        /* As a container's element, it may never have been instantiated. */
        if (!type.isNull() &&
            is_lull_class(type->getBaseElementTypeUnsafe()->getAsRecordDecl(), {"Member", "Weak"}))
            return true;
        const RecordDecl *record = record_of(type);
        if (!record || has_mark(record, UNCHECKED))
            return false;
        if (is_weak(record))
            return true;
        auto [known, is_new] = holders.insert({record, false});
        if (!is_new)
            return known->second;
        bool holds = stores_marks_in_bytes(record);
        for (const CXXRecordDecl *base : bases_of(record))
            holds |= holds_marks(type_of(base));
        for (const FieldDecl *field : record->fields())
            if (!has_mark(field, UNTRACED) && !has_mark(field, UNCHECKED))
                holds |= has_mark(field, TRACED) || holds_marks(field->getType());
        return known->second = holds;
    }

    /* Whether it is a container that puts such fields in memory from std::allocator, or a library
     * class around one. */
    bool allocates_marks(QualType type)
    {
        const RecordDecl *record = record_of(type);
        if (!record || !is_system(record))
            return false;
        auto [known, is_new] = containers.insert({record, false});
        if (!is_new)
            return known->second;
        bool does = false;
        for (const TemplateArgument &argument : arguments_of(record)) {
            const RecordDecl *allocator = record_of(type_in(argument));
            if (name_of(allocator) == "allocator" && allocator->isInStdNamespace()) {
                QualType element = type_in(arguments_of(allocator).front());
                does |= holds_marks(element) || allocates_marks(element);
            }
        }
        for (const CXXRecordDecl *base : bases_of(record))
            does |= allocates_marks(type_of(base));
        for (const FieldDecl *field : record->fields())
            does |= allocates_marks(field->getType());
        return known->second = does;
    }

  private:
    std::map<const RecordDecl *, Shape> shapes;
    std::map<const RecordDecl *, bool> holders, containers;

    Shape words(uint64_t bytes) const
    {
        return bytes < word ? Shape{} : Shape{{Slot::Ambiguous, 0, bytes / word}};
    }

    /* Bytes that were aligned on purpose are how C and C++ make room for an object of any type. */
    bool is_raw_storage(const FieldDecl *field) const
    {
        const ArrayType *array = context.getAsArrayType(field->getType());
        if (!array)
            return false;
        QualType element = array->getElementType();
        return (element->isCharType() || element->isStdByteType()) &&
               (field->getMaxAlignment() >= context.getTypeAlign(context.VoidPtrTy) ||
                (field->getParent()->isUnion() && is_aligned(type_of(field->getParent()))));
    }

    bool has_raw_storage(const RecordDecl *record) const
    {
        return llvm::any_of(record->fields(), [&](const FieldDecl *field) {
            const RecordDecl *inner = record_of(field->getType());
            return is_raw_storage(field) || (inner && inner->isUnion() && has_raw_storage(inner));
        });
    }

    /* As std::variant may, and any vector with room inside it. */
    bool stores_marks_in_bytes(const RecordDecl *record)
    {
        return has_raw_storage(record) &&
               llvm::any_of(arguments_of(record), [&](const TemplateArgument &argument) {
                   return holds_marks(type_in(argument));
               });
    }

    Shape of_array(const ArrayType *array, bool traced)
    {
        const auto *fixed = dyn_cast<ConstantArrayType>(array);
        Slot slot{Slot::Array, 0, fixed ? fixed->getSize().getZExtValue() : 0};
        slot.flexible = !slot.count;
        slot.type = array->getElementType();
        if (!slot.flexible) {
            slot.count = context.getConstantArrayElementCount(fixed);
            slot.type = context.getBaseElementType(array);
        }
        slot.stride = size_of(slot.type);
        if (traced && slot.stride < word) {
            if (!slot.flexible)
                return words(slot.count * slot.stride);
            slot.element = words(word); /* wider than its stride, so no table can have it */
        } else {
            slot.element = of(slot.type, traced);
        }
        return slot.stride && (slot.flexible || (slot.count && !slot.element.empty())) ? Shape{slot}
                                                                                       : Shape{};
    }

    Shape of_record(const RecordDecl *record)
    {
        if (is_lull_class(record, {"Root"}))
            return {};
        if (is_weak(record) || is_lull_class(record, {"Member"})) {
            Slot slot{is_weak(record) ? Slot::Weak : Slot::Strong};
            slot.marked = true;
            return {slot};
        }
        if (auto known = shapes.find(record); known != shapes.end())
            return known->second;
        Shape shape = record->isUnion() ? of_union(record) : of_struct(record);
        if (const auto *whole = dyn_cast<CXXRecordDecl>(record))
            for (const CXXBaseSpecifier &base : whole->vbases()) {
                const CXXRecordDecl *shared = base.getType()->getAsCXXRecordDecl();
                append(shape, of_struct(shared),
                       context.getASTRecordLayout(whole).getVBaseClassOffset(shared));
            }
        return shapes[record] = shape;
    }

    /* A flexible array that something follows is only a label. Two in one place are a union. */
    static void append(Shape &shape, const Shape &more, CharUnits offset)
    {
        const auto start = static_cast<uint64_t>(offset.getQuantity());
        const bool shares = !more.empty() && more.front().flexible && !shape.empty() &&
                            shape.back().flexible && shape.back().offset == start;
        if (shares)
            shape.back().overlaid = true;
        else
            llvm::erase_if(shape, [](const Slot &slot) { return slot.flexible; });
        for (Slot slot : more) {
            slot.offset += start;
            slot.overlaid |= shares;
            shape.push_back(slot);
        }
    }

    /* Without its virtual bases, which only the whole object can place. */
    Shape of_struct(const RecordDecl *record)
    {
        if (is_lull_class(record, {"Root", "Member", "Weak"}))
            return of_record(record);
        const ASTRecordLayout &layout = context.getASTRecordLayout(record);
        Shape shape;
        if (const auto *derived = dyn_cast<CXXRecordDecl>(record))
            for (const CXXBaseSpecifier &base : derived->bases()) {
                const CXXRecordDecl *part = base.getType()->getAsCXXRecordDecl();
                if (!base.isVirtual())
                    append(shape, of_struct(part), layout.getBaseClassOffset(part));
            }
        for (const FieldDecl *field : record->fields())
            append(shape, of_field(field),
                   context.toCharUnitsFromBits(
                       static_cast<int64_t>(layout.getFieldOffset(field->getFieldIndex()))));
        if (stores_marks_in_bytes(record))
            for (Slot &slot : shape)
                slot.marked |= slot.kind == Slot::Ambiguous;
        return shape;
    }

    Shape of_field(const FieldDecl *field)
    {
        if (field->isBitField())
            return {};
        const bool traced = has_mark(field, TRACED), untraced = has_mark(field, UNTRACED);
        const bool marked = traced || (is_malloc_scanned() && allocates_marks(field->getType()));
        Shape shape;
        for (Slot slot : of(field->getType(), traced || is_raw_storage(field))) {
            if (untraced && !slot.flexible)
                continue;
            if (untraced)
                slot.element.clear();
            slot.path.insert(slot.path.begin(), field);
            slot.marked |= marked;
            shape.push_back(slot);
        }
        return shape;
    }

    static bool has_twin(const Shape &shape, const Slot &slot)
    {
        return llvm::any_of(shape, [&](const Slot &other) {
            return other.kind == slot.kind && other.offset == slot.offset &&
                   other.kind != Slot::Array && other.count == slot.count && !other.overlaid;
        });
    }

    /* A word stays precise only if every member has the same kind of reference there. */
    Shape of_union(const RecordDecl *record)
    {
        std::vector<Shape> members;
        for (const FieldDecl *field : record->fields())
            members.push_back(of_field(field));
        Shape shape;
        for (const Shape &member : members)
            for (Slot slot : member) {
                if (!llvm::all_of(members, [&](const Shape &each) { return has_twin(each, slot); }))
                    slot.overlaid |= members.size() > 1;
                else if (&member != &members.front())
                    slot.repeated = true;
                shape.push_back(slot);
            }
        return shape;
    }
};
} // namespace checks

#endif
